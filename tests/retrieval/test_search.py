import asyncio
from dataclasses import replace

import pytest

import rag
from rag.retrieval.abbreviations import other_forms
from rag.retrieval.query import without_request
from rag.text.terms import terms
from tests.conference import PAPERS


@pytest.mark.parametrize("mode", ["keyword", "vector", "fused", "reranked"])
def test_every_mode_ranks_the_right_paper_first(conference, mode):
    hits = rag.search("underwater coral photographs", 3, library=conference, mode=mode)
    assert hits[0].paper.title.startswith("Tidepool")
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_meaning_finds_what_keywords_miss(conference):
    query = "ocean wildlife pictures"
    assert rag.search(query, library=conference, mode="keyword") == []
    assert rag.search(query, 1, library=conference)[0].paper.title.startswith("Tidepool")


def test_a_slip_of_the_finger_is_forgiven(conference):
    [hit] = rag.search("laundyr", library=conference, mode="keyword")
    assert "Laundry" in hit.paper.title


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("CIFAR10", "cifar-10"),
        ("regularised behaviour", "regularized behavior"),
        ("LLMs", "LLM"),
        ("Schrödinger", "schrodinger"),
    ],
)
def test_spellings_share_their_terms(one, other):
    assert terms(one) == terms(other)


@pytest.mark.parametrize(
    "query",
    [
        "Are there any research papers on sock sorting",
        "Can you point me to studies that explore sock sorting",
    ],
)
def test_the_request_is_dropped_from_a_query(query):
    assert without_request(query) == "sock sorting"


def test_abbreviations_are_learned_from_the_abstracts():
    assert other_forms([("fl",)], PAPERS) == [tuple(terms("federated learning"))]


def test_the_retriever_and_engine_serve_a_llama_index_program(conference):
    from llama_index.core import Settings
    from llama_index.core.llms import MockLLM
    from llama_index.core.query_engine import RetrieverQueryEngine

    engine = conference.as_query_engine()
    response = engine.query("How much memory does CacheFold save?")
    assert "63%" in str(response)
    assert response.source_nodes[0].text == response.metadata["answer"].sources[0].abstract
    assert str(asyncio.run(engine.aquery("How much memory does CacheFold save?"))) == str(response)
    retriever = conference.as_retriever(k=1, venue="NeurIPS")
    [node] = retriever.retrieve("key-value cache")
    assert node.metadata["title"].startswith("StreamTrim")
    assert (Settings._llm, Settings._embed_model) == (None, None)

    theirs = RetrieverQueryEngine.from_args(retriever, llm=MockLLM())
    assert "sliding window" in str(theirs.query("key-value cache"))


def test_a_full_name_leaves_out_its_look_alikes(tmp_path):
    names = ["Author Alpha", "Author B. Alpha", "Alpha Author", "Author-Beta Alpha"]
    library = rag.Library(tmp_path / "library")
    library.add(*(replace(p, authors=(name,)) for p, name in zip(PAPERS, names, strict=False)))
    counts = [
        rag.ask("How many papers are there?", author=author, library=library).count
        for author in ("author alpha", "Alpha")
    ]
    assert counts == [2, 4]
