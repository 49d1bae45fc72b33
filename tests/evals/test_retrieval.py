import gzip
import random
from contextlib import closing
from dataclasses import replace

import pytest
import pytrec_eval

import rag
from evals.retrieval import MEASURE_NAMES, METRICS, score_retrieval
from rag.errors import InputError
from tests.evals.records import LANTERN, PAPERS, no_progress, write_corpus, write_lines


def test_the_metrics_agree_with_trec_eval():
    names = {"ndcg@10": "ndcg_cut_10", "recall@5": "recall_5", "recall@20": "recall_20"}
    chance, documents = random.Random(0), [f"d{n}" for n in range(40)]
    for _ in range(200):
        grades = {d: chance.randint(1, 3) for d in chance.sample(documents, chance.randint(1, 25))}
        ranking = chance.sample(documents, chance.randint(1, 30))
        scores = {document: float(-rank) for rank, document in enumerate(ranking)}
        evaluator = pytrec_eval.RelevanceEvaluator({"q": grades}, set(names.values()))
        reference = evaluator.evaluate({"q": scores})["q"]
        for ours, theirs in names.items():
            assert METRICS[ours](ranking, grades) == pytest.approx(reference[theirs])


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "beir"
    corpus = write_corpus(folder / "corpus.jsonl", [*PAPERS.values(), replace(LANTERN, id="twin")])
    corpus.with_suffix(".jsonl.gz").write_bytes(gzip.compress(corpus.read_bytes()))
    corpus.unlink()
    queries = [{"_id": "1", "text": "pruning speech models"}, {"_id": "2", "text": "coral reefs"}]
    write_lines(folder / "queries.jsonl", queries)
    (folder / "qrels").mkdir()
    (folder / "qrels/test.tsv").write_text(
        "query-id\tcorpus-id\tscore\n1\ttwin\t1\n2\ttidepool\t1\n2\torchard\t0\n"
    )
    (folder / "qrels/dev.tsv").write_text("2\ttidepool\t1\n2\tlost\t1\n")
    return folder


def score(folder, split="test", modes=(), library=None, progress=no_progress):
    return score_retrieval(
        folder, split=split, modes=modes, library_path=library, limit=None, progress=progress
    )


def test_every_mode_is_scored_and_a_merged_duplicate_is_credited(folder):
    scores = score(folder)
    assert (scores.papers, scores.queries, scores.warnings) == (3, 2, [])
    assert {n: e.value for n, e in scores.measures.items()} == dict.fromkeys(MEASURE_NAMES, 1)


def test_a_kept_library_is_reused_and_an_absent_document_is_missed(folder, tmp_path):
    score(folder, modes=["keyword"], library=tmp_path / "kept")
    stages = set()
    scores = score(folder, "dev", ["vector"], tmp_path / "kept", lambda s, *_: stages.add(s))
    assert not stages & {"reading", "embedding"}
    assert scores.measures["vector.recall@5"].value == 0.5
    assert "such as lost" in str(scores)


def test_a_library_of_other_papers_is_refused_untouched(folder, tmp_path):
    with closing(rag.Library(tmp_path / "mine")) as library:
        library.add(rag.Paper(title="Mine", abstract="A study of how bees find their way home."))
        with pytest.raises(InputError, match="not in this corpus"):
            score(folder, library=tmp_path / "mine")
        assert len(library) == 1


def test_a_missing_split_is_named(folder):
    with pytest.raises(InputError, match=r"no qrels/train\.tsv"):
        score(folder, split="train")
