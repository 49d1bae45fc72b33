"""A data set in BEIR's layout: corpus.jsonl, queries.jsonl and qrels/SPLIT.tsv, gzipped or not."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from evals.files import lines, records
from rag.errors import InputError


@dataclass(frozen=True)
class Query:
    id: str
    text: str
    grades: dict[str, int]  # relevant documents only


@dataclass(frozen=True)
class _Document:
    id: Annotated[str | int, Field(alias="_id")]


@dataclass(frozen=True)
class _QueryLine(_Document):
    text: str


def corpus_file(folder: Path) -> Path:
    return _file(folder, "corpus.jsonl")


def document_ids(folder: Path) -> list[str]:
    return [str(document.id) for document in records(corpus_file(folder), _Document)]


def load_queries(folder: Path, split: str) -> list[Query]:
    """The queries that have a relevant document in this split."""
    queries, qrels = _file(folder, "queries.jsonl"), _file(folder, f"qrels/{split}.tsv")
    texts = {str(query.id): query.text for query in records(queries, _QueryLine)}
    grades: dict[str, dict[str, int]] = {}
    for position, (number, line) in enumerate(lines(qrels)):
        try:
            query, document, score = line.strip().split("\t")
            grade = int(score)
        except ValueError as error:
            if position == 0:  # the header
                continue
            raise InputError(
                f"{qrels}, line {number} is not a query, a document and a grade between tabs. "
                "Mend the line."
            ) from error
        if query not in texts:
            raise InputError(f"{qrels}, line {number} names query {query}. Add it to {queries}.")
        if grade > 0:
            grades.setdefault(query, {})[document] = grade
    if not grades:
        raise InputError(f"{qrels} marks no document as relevant. Choose another --split.")
    return [Query(query, texts[query], relevant) for query, relevant in grades.items()]


def _file(folder: Path, name: str) -> Path:
    for path in (folder / name, folder / f"{name}.gz"):
        if path.is_file():
            return path
    raise InputError(f"{folder} has no {name}. Name a folder in BEIR's layout, and a split it has.")
