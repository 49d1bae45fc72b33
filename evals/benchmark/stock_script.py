"""The stock pipeline, as its tutorials write it. A script for an environment that has torch.

usage: stock_script.py FOLDER import PAPERS.jsonl | FOLDER retrieve QUESTION...
"""

import json
import sys
import time
from pathlib import Path

import chromadb
from llama_index.core import Document, StorageContext, VectorStoreIndex
from llama_index.embeddings.huggingface import HuggingFaceEmbedding
from llama_index.vector_stores.chroma import ChromaVectorStore


def main(folder: str, action: str, *arguments: str) -> None:
    embedding = HuggingFaceEmbedding("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    collection = chromadb.PersistentClient(folder).get_or_create_collection("papers")
    store = ChromaVectorStore(chroma_collection=collection)
    if action == "import":
        with Path(arguments[0]).open(encoding="utf-8") as file:
            documents = [Document(text=json.loads(line)) for line in file]
        storage = StorageContext.from_defaults(vector_store=store)
        VectorStoreIndex.from_documents(documents, storage, embed_model=embedding)
        if collection.count() < len(documents):
            sys.exit(f"Chroma holds {collection.count()} of {len(documents)} papers.")
        return
    retriever = VectorStoreIndex.from_vector_store(store, embed_model=embedding).as_retriever()
    seconds = []
    for question in arguments:
        started = time.perf_counter()
        if not retriever.retrieve(question):
            sys.exit("Nothing was retrieved.")
        seconds.append(time.perf_counter() - started)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
