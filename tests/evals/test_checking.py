import pytest

from evals.checking import CheckedClaim, score_checker, summarise
from evals.claims import load_claims
from rag.errors import InputError
from tests.evals.records import LANTERN, no_progress, write_corpus, write_lines


def test_claims_go_through_the_real_checker(tmp_path):
    rows = [
        {"title": LANTERN.title, "claim": "Lantern removes 62% of the weights.", "supported": True},
        {"title": "Murmur", "claim": "Lantern removes 26% of the weights.", "supported": False},
        {"title": "Sundial", "claim": "It is fast.", "supported": True},
    ]
    claims, corpus = write_lines(tmp_path / "c.jsonl", rows), write_corpus(tmp_path / "p.jsonl")
    scores = score_checker(claims, corpus, None, no_progress)
    assert (scores.measures["balanced_accuracy"].value, len(scores.claims)) == (1, 2)
    assert "“Sundial” matches 0 papers" in str(scores)


def test_balanced_accuracy_weighs_both_labels_alike():
    passed = [
        CheckedClaim(claim="", title="", kind="", supported=label, verdict="supported")
        for label in (True, True, True, False)
    ]
    assert {name: e.value for name, e in summarise(passed, []).measures.items()} == {
        "balanced_accuracy": 0.5,
        "supported_passed": 1,
        "unsupported_caught": 0,
    }


@pytest.mark.parametrize(
    "document",
    [
        lambda n: {"_id": str(n), "title": f"Title {n}", "text": LANTERN.abstract},
        lambda n: {"doc_id": n, "title": f"Title {n}", "abstract": [LANTERN.abstract]},
    ],
)
def test_a_scifact_claim_is_paired_with_each_cited_or_evidence_abstract(tmp_path, document):
    evidence = {"1": [{"label": "SUPPORT"}], "3": [{"label": "CONTRADICT"}]}
    row = {"claim": "It prunes.", "evidence": evidence, "cited_doc_ids": [1, 2, 2]}
    corpus = write_lines(tmp_path / "corpus.jsonl", map(document, (1, 2, 3)))
    claims, _ = load_claims(write_lines(tmp_path / "claims.jsonl", [row]), corpus)
    assert [(c.paper.title, c.supported, c.kind) for c in claims] == [
        ("Title 1", True, "support"),
        ("Title 2", False, "no_evidence"),
        ("Title 3", False, "contradict"),
    ]


def test_unlabelled_claims_are_refused(tmp_path):
    claims = write_lines(tmp_path / "claims.jsonl", [{"id": 1, "claim": "It prunes."}])
    with pytest.raises(InputError, match="line 1"):
        load_claims(claims, write_corpus(tmp_path / "corpus.jsonl"))
