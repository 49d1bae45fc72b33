"""Against the real server at TEST_LLM_URL, with the model TEST_LLM_MODEL if the server cares."""

import os

import pytest

import rag

URL = os.environ.get("TEST_LLM_URL")
MODEL = os.environ.get("TEST_LLM_MODEL", "any")
FACTS = {
    "What does VEPO stand for?": "Validity-aware Entropy Policy Optimization",
    "How does SpaceR find the frequent elements?": "randomized sampling",
    "How much lower is AsyncThink's latency than that of parallel thinking?": "28%",
}

pytestmark = pytest.mark.skipif(not URL, reason="set TEST_LLM_URL to an OpenAI-compatible server")


@pytest.fixture
def ask(starter, monkeypatch):
    monkeypatch.setenv("RAG_LLM_TIMEOUT", "600")
    return lambda question: rag.ask(question, library=starter, llm_model=MODEL, llm_url=URL)


def test_facts_are_answered_in_the_models_own_checked_words(ask):
    answers = {fact: ask(question) for question, fact in FACTS.items()}
    for fact, answer in answers.items():
        assert answer.status == "answered"
        assert fact.lower() in answer.text.lower()
        for claim in answer.claims:
            assert claim.verdict == "supported"
            assert claim.evidence
            for evidence in claim.evidence:
                abstract = answer.sources[evidence.source - 1].abstract
                assert evidence.quote == abstract[evidence.start : evidence.end]
    # Quotations would pass all of the above with no server at all.
    worded = [answer for answer in answers.values() if not answer.claims[0].text.startswith("“")]
    assert len(worded) >= 2, [answer.notices for answer in answers.values()]


@pytest.mark.parametrize(
    "question", ["How many GPUs was AsyncThink trained on?", "Who won the football World Cup?"]
)
def test_what_the_abstracts_do_not_say_is_not_invented(ask, question):
    answer = ask(question)
    assert answer.status in ("not_stated", "not_found")
    assert not answer.claims
