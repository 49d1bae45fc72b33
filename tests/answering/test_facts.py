import pytest

import rag
from tests.llm_server import LLMServer, dead_url


@pytest.fixture
def ask(conference):
    return lambda question, **options: rag.ask(question, library=conference, **options)


def titles(papers):
    return [paper.title.split(":")[0] for paper in papers]


@pytest.mark.parametrize(
    ("question", "title", "facts"),
    [
        ("How much memory does CacheFold save?", "CacheFold", ["63%"]),
        ("cachefold gpus", "CacheFold", ["8 A100"]),
        ("How many photos are in Tidepol?", "Tidepool", ["8,400"]),
        (
            "How many species does Tidepool cover, and what accuracy is reached?",
            "Tidepool",
            ["57", "71.5%"],
        ),
        ("Does CacheFold need retraining?", "CacheFold", ["no retraining"]),
        ("Does CacheFold beat StreamTrim?", "CacheFold", ["outperforms StreamTrim"]),
        ("What is StreamTrim?", "StreamTrim", ["sliding window", "41%"]),
        ("What problem does CacheFold solve?", "CacheFold", ["limited by the memory"]),
        (
            "In the paper on robots folding clothes, what share of shirts get folded?",
            "Folding Laundry from Ten Demonstrations",
            ["92%"],
        ),
    ],
)
def test_a_fact_is_quoted_from_its_own_paper(ask, question, title, facts):
    answer = ask(question)
    assert answer.status == "answered"
    assert titles(answer.sources) == [title]
    assert all(fact in answer.text for fact in facts)
    assert title in answer.text.split("“We")[0]
    for claim in answer.claims:
        [evidence] = claim.evidence
        assert (
            answer.sources[evidence.source - 1].abstract[evidence.start : evidence.end]
            == evidence.quote
        )
        assert f"{claim.text} [1]" in answer.text or "[3]" in claim.text


@pytest.mark.parametrize(
    "question",
    [
        "How many GPUs was StreamTrim tuned on?",
        "What does StreamTrim score on LongRead?",
        "What learning rate does StreamTrim use?",
        "Which optimizer does StreamTrim use?",
        "Who funded StreamTrim?",
        "Is the code of StreamTrim released on GitHub?",
    ],
)
def test_a_silent_abstract_is_named_and_no_figure_is_borrowed(ask, question):
    answer = ask(question)
    assert answer.status == "not_stated"
    assert titles(answer.sources) == ["StreamTrim"]
    assert "StreamTrim" in answer.text
    assert answer.claims == []


@pytest.mark.parametrize(
    "question",
    [
        "How much cache memory does KeyShear save?",
        "how much cache memory does keyshear save",
        "How much cache memory does CacheFold 2 save?",
        "Does KeyShear save more memory than CacheFold?",
        "Who won the battle of Hastings?",
        "Is there a paper on baking sourdough bread?",
        "Which papers deal with medieval poetry?",
        "Compare KeyShear and TokenMill",
    ],
)
def test_what_the_library_lacks_is_not_found(ask, question):
    answer = ask(question)
    assert (answer.status, answer.sources, answer.claims) == ("not_found", [], [])
    assert answer.related


@pytest.mark.parametrize("question", ["hi", "Hello! What can you do?", "thanks", "你好"])
def test_a_greeting_gets_help_and_no_sources(ask, question):
    answer = ask(question)
    assert (answer.kind, answer.sources) == ("greeting", [])
    assert "8 papers" in answer.text


def test_a_papers_own_reference_does_not_read_as_a_citation(ask):
    answer = ask("What accuracy does the Tidepool classifier reach?")
    assert "biologists (3)" in answer.text
    assert "[3]" not in answer.text


def test_a_chinese_question_follows_a_latin_name(ask):
    answer = ask("CacheFold 节省了多少内存？")
    assert titles(answer.sources) == ["CacheFold"]
    assert "63%" in answer.text


def test_a_chinese_question_with_no_name_says_how_to_switch(ask):
    answer = ask("有没有关于机器人叠衣服的论文？")
    assert answer.status == "not_found"
    assert "rag reindex --embedder" in " ".join(answer.notices)


def test_a_chinese_abstract_is_found_by_keyword(ask):
    assert titles(ask("如何判断蜂群健康？").sources) == ["基于声音的蜂群健康监测"]


def with_llm(ask, question, *replies):
    with LLMServer(*replies) as server:
        return ask(question, llm_model=server.model, llm_url=server.url)


def test_an_llm_words_the_answer_and_its_inventions_are_withheld(ask):
    reply = "CacheFold cuts cache memory by 63% [1]. CacheFold was funded by a large bank [1]."
    answer = with_llm(ask, "How much memory does CacheFold save?", reply)
    assert answer.text == "CacheFold cuts cache memory by 63%. [1]"
    assert ["bank" in claim.text for claim in answer.withheld] == [True]


def test_a_true_sentence_that_misses_the_point_is_followed_by_the_quote(ask):
    answer = with_llm(ask, "How much memory does CacheFold save?", "CacheFold needs no retraining.")
    assert "no retraining" in answer.text
    assert "63%" in answer.text


def test_when_nothing_survives_the_answer_is_quoted(ask):
    question = "How much memory does CacheFold save?"
    answer = with_llm(ask, question, "CacheFold cuts cache memory by 36% [1].")
    assert answer.text == ask(question).text
    assert len(answer.withheld) == 1


def test_a_dead_llm_leaves_the_quotes_and_a_notice(ask):
    with dead_url() as url:
        answer = ask("How much memory does CacheFold save?", llm_model="any", llm_url=url)
    assert "63%" in answer.text
    assert url in answer.notices[0]


def test_a_chinese_question_is_answered_in_chinese_with_the_same_evidence(ask):
    answer = with_llm(
        ask,
        "CacheFold 节省了多少内存？",
        "How much memory does CacheFold save?",
        "CacheFold cuts cache memory by 63% [1].",
        "1. CacheFold 将缓存内存减少了 63%。",
    )
    assert answer.text == "CacheFold 将缓存内存减少了 63%。 [1]"
    assert answer.understood == "How much memory does CacheFold save?"
    assert "63%" in answer.claims[0].evidence[0].quote
