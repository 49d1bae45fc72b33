from dataclasses import replace

import pytest

from rag.answering.checking.checker import load_checker
from rag.models.entailment import Entailment
from rag.paper import Paper
from rag.settings import Settings
from rag.text.sentences import sentences
from tests.answering.checking.papers import HERON, OTTER


def check(sentence, *papers):
    claim = load_checker(Settings.load()).check(sentence, papers or [HERON, OTTER])
    abstracts = {paper.id: paper.abstract for paper in papers or [HERON, OTTER]}
    assert claim.text == sentence
    assert all(e.quote == abstracts[e.paper_id][e.start : e.end] for e in claim.evidence)
    assert bool(claim.reason) == (claim.verdict != "supported")
    assert bool(claim.evidence) == (claim.verdict != "unsupported")
    return claim


@pytest.mark.parametrize(
    ("sentence", "quoted"),
    [
        ("Heron cuts memory use by twenty-one percent.", ["21%"]),
        ("Heron lowers latency by 12%.", ["12%"]),
        ("Decoding is three times faster than with FullCache.", ["3x"]),
        ("Prefill can be as much as five times faster.", ["5x"]),
        ("Accuracy on NeedleSet is about 64%.", ["64.2%"]),
        ("The authors evaluate models with 1.5 billion parameters.", ["1.5B"]),
        ("The paper proposes a way to drop old entries from the attention cache.", ["evicts"]),
        ("Heron does not have to be retrained.", ["no retraining"]),
        ("Heron evicts stale cache entries and reduces latency by 12%.", ["evicts", "12%"]),
        ("Otter is trained on 40K storms.", ["40,000"]),
    ],
)
def test_a_faithful_sentence_gets_the_sentences_that_back_it(sentence, quoted):
    claim = check(sentence)
    assert claim.verdict == "supported", claim.reason
    assert len(claim.evidence) == len(quoted)
    assert all(words in e.quote for words, e in zip(quoted, claim.evidence, strict=True))


@pytest.mark.parametrize(
    ("sentence", "quoted"),
    [
        ("Heron reduces memory use by 27%.", "21%"),
        ("Heron reduces memory use by 12%.", "21%"),
        ("Heron reduces latency by 21% and memory use by 12%.", "21%"),
        ("Accuracy reaches 71.4% on NeedleSet.", "64.2%"),
        ("They evaluate on 6 tasks with 14 models.", "14 tasks"),
        ("Heron increases memory use by 21%.", "21%"),
        ("Decoding is 3x slower than with FullCache.", "3x"),
        ("Heron needs retraining.", "no retraining"),
        ("WindowKV outperforms Heron on most tasks.", "outperforms"),
    ],
)
def test_a_contradiction_shows_what_the_abstract_says(sentence, quoted):
    claim = check(sentence)
    assert claim.verdict == "contradicted", claim.reason
    assert any(quoted in evidence.quote for evidence in claim.evidence)


@pytest.mark.parametrize(
    "sentence",
    [
        "Heron was trained on 8 GPUs.",
        "Heron ran on one accelerator.",
        "Heron was funded by a national research council.",
        "Heron is written in a compiled language.",
        "Heron evicts stale entries from the attention cache, which extends battery life.",
        "Heron reduces memory use by 21% and is deployed in hospitals.",
        "Heron reduces memory use by 21% on mobile phones.",
        "Heron reduces memory use by 21% and latency by 12% using reinforcement learning.",
        "Otter forecasts river levels from satellite images under distribution shift.",
        "The model was trained on a small dataset.",
        "The model is a transformer.",
        "Heron outperforms SnapCache on most tasks.",
        "Heron always outperforms WindowKV.",
        "Heron is the first method that evicts stale entries from the attention cache.",
        "Prefill is 5x faster.",
        "Otter gives warnings 4 days earlier than hydrological simulators.",
        "Heron lowers the forecast error by 35%.",
        "Otter reduces memory use by 21%.",
        "Falcon reduces memory use by 21% and latency by 12%.",
        "Heron evicts stale cache entries and forecasts river levels from satellite images.",
        "Both Heron and Otter evict stale entries from the attention cache.",
        "Heron is faster than Otter.",
        "Bananas ripen in the dark.",
        "Yes.",
        "",
    ],
)
def test_what_no_abstract_says_is_never_supported(sentence):
    assert check(sentence).verdict != "supported"


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("Heron outperforms SnapCache on most tasks.", "SnapCache"),
        ("Heron reduces memory use by 21% and is deployed in hospitals.", "deployed in hospitals"),
        ("Heron is tested for 900 hours.", "900 hours"),
    ],
)
def test_the_reason_names_what_is_missing(sentence, reason):
    claim = check(sentence, OTTER, HERON)
    assert claim.verdict == "unsupported" and reason in claim.reason


@pytest.mark.parametrize(
    "sentence",
    [
        "The drug is sold in pharmacies.",
        "Cats enjoy long prompts.",
        "Bananas are not blue.",
        "We do not propose a dessert.",
    ],
)
def test_an_unrelated_sentence_is_neither_supported_nor_contradicted(sentence):
    assert check(sentence).verdict == "unsupported"


@pytest.mark.parametrize(
    "sentence",
    [
        "Heron reduces latency by 12%, while Otter lowers the forecast error by 35%.",
        "Heron evicts stale cache entries and Otter forecasts river levels.",
    ],
)
def test_a_sentence_may_rest_on_two_papers(sentence):
    claim = check(sentence)
    assert claim.verdict == "supported", claim.reason
    assert [evidence.paper_id for evidence in claim.evidence] == ["heron", "otter"]


def test_both_needs_each_paper_and_a_false_half_fails_the_whole():
    twin = replace(
        HERON, id="egret", title="Egret", abstract=HERON.abstract.replace("Heron", "Egret")
    )
    claim = check("Both Heron and Egret evict stale cache entries.", HERON, twin)
    assert claim.verdict == "supported"
    assert {evidence.paper_id for evidence in claim.evidence} == {"heron", "egret"}
    half = check("Heron reduces latency by 12%, while Otter lowers the forecast error by 53%.")
    assert half.verdict == "contradicted" and "35%" in half.reason


def test_the_earlier_of_two_papers_is_cited():
    claim = check("Heron lowers latency by 12%.", OTTER, replace(HERON, id="copy"), HERON)
    assert {evidence.paper_id for evidence in claim.evidence} == {"copy"}


def test_a_sentence_of_the_abstract_needs_no_model(tmp_path):
    checker = load_checker(Settings(models=tmp_path, entailment="./missing"))
    for sentence in sentences(OTTER.abstract):
        claim = checker.check(sentence, [HERON, OTTER])
        assert claim.verdict == "supported" and [e.quote for e in claim.evidence] == [sentence]


@pytest.mark.parametrize(
    "sentence",
    ["Larger batches improve accuracy.", "The loss changes by 3%.", "It holds for x > 1."],
)
def test_matching_words_are_not_enough(sentence):
    abstract = (
        "We find no evidence that larger batches improve accuracy. "
        "The loss changes by -3%. It holds for x < 1."
    )
    assert check(sentence, Paper(abstract=abstract)).verdict != "supported"


@pytest.mark.parametrize(
    ("abstract", "sentence"),
    [
        ("We ask whether naps improve recall in adults.", "Naps improve recall in adults."),
        ("We find a light-independent growth pathway.", "The growth pathway is light-dependent."),
        ("We fine-tune GPT-3 on legal contracts.", "They fine-tune GPT-4 on legal contracts."),
        ("We fine-tune QLoRA on legal contracts.", "They fine-tune LoRA on legal contracts."),
    ],
)
def test_a_near_miss_is_not_supported(abstract, sentence):
    assert check(sentence, Paper(abstract=abstract)).verdict != "supported"


@pytest.mark.parametrize(
    ("abstract", "sentence"),
    [
        ("We prune large language models.", "The authors prune LLMs."),
        ("We train a ResNet-50 on birds.", "The authors train a ResNet50 on birds."),
        ("Exercise lowers interleukin-6 in mice.", "In mice, exercise lowers IL-6."),
        ("We apply GNNs to traffic.", "The authors apply graph neural networks (GNNs) to traffic."),
    ],
)
def test_a_name_may_be_spelled_another_way(abstract, sentence):
    claim = check(sentence, Paper(abstract=abstract))
    assert claim.verdict == "supported", claim.reason


def test_a_close_sentence_costs_few_pairs(monkeypatch):
    asked, probabilities = [], Entailment.probabilities
    monkeypatch.setattr(
        Entailment, "probabilities", lambda self, p: asked.extend(p) or probabilities(self, p)
    )
    assert check("Heron lowers latency by 12%.", OTTER, OTTER, HERON).verdict == "supported"
    assert 1 <= len(asked) <= 2


def test_no_papers_an_empty_abstract_and_a_huge_sentence_are_unsupported():
    assert load_checker(Settings.load()).check("It works.", []).verdict == "unsupported"
    assert check("It works.", Paper(abstract="")).verdict == "unsupported"
    assert "too long" in check("Heron evicts entries, " * 200 + "and cures colds.").reason
