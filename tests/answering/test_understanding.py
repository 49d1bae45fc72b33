import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag.answering.understanding.asks import asks_in
from rag.answering.understanding.filters import read_filters
from rag.answering.understanding.kinds import classify
from rag.answering.understanding.reading import understand
from rag.collection import store_of
from rag.errors import InputError
from rag.paper import Filters


@pytest.mark.parametrize(
    ("question", "kind", "topic"),
    [
        ("Which papers deal with protein folding?", "list", "protein folding"),
        ("protein folding papers", "list", "protein folding"),
        ("what's there on the lottery ticket hypothesis", "list", "lottery ticket hypothesis"),
        ("List all papers", "list", ""),
        ("How many papers are about diffusion?", "count", "diffusion"),
        ("how many diffusion papers are in the library", "count", "diffusion"),
        ("How many layers does the model have?", "fact", ""),
        ("Is pruning getting more popular?", "trend", "pruning"),
        ("How has interest in pruning changed over the years?", "trend", "pruning"),
        ("Who publishes most on bandits?", "authors", "bandits"),
        ("What are the main themes?", "themes", ""),
        ("Are larger models more likely to lie?", "fact", ""),
        ("Help me understand dropout", "fact", ""),
    ],
)
def test_the_wording_gives_the_kind_and_topic(question, kind, topic):
    assert classify(question) == (kind, topic)


@pytest.mark.parametrize(
    "question",
    [
        "What is the accuracy on ImageNet 2012?",
        "Does it converge in 2000 steps?",
        "Who won the NeurIPS 2021 NetHack Challenge?",
        "What is the effect of 2048-token inputs?",
        "Which models use a context length of 2048?",
        "Which papers use arXiv data?",
        "How does Alpha work?",
        "Is it outperformed by Adam?",
    ],
)
def test_figures_and_names_are_not_filters(conference, question):
    assert read_filters(question, store_of(conference)) == (question, Filters())


@pytest.mark.parametrize(
    ("question", "asks"),
    [
        ("On what hardware was it trained, and for how long?", ["thing", "quantity"]),
        ("There is a paper on socks. How does it sort them?", ["explanation"]),
        ("Is the model size reported?", ["yes_no"]),
    ],
)
def test_a_question_splits_into_what_it_asks(question, asks):
    assert [ask.form for ask in asks_in(question)] == asks


WORDS = 'how many papers by and vs compare it [1] " ICML 2024 in CacheFold 的 ( ? , the first one'


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    st.lists(
        st.sampled_from(WORDS.split()) | st.text(min_size=1, max_size=4), min_size=1, max_size=9
    )
)
def test_any_text_is_understood_or_refused(conference, words):
    try:
        intent = understand(" ".join(words), [], Filters(), store_of(conference))
    except InputError as error:
        assert "No earlier answer" in str(error)
    else:
        assert set(intent.papers) <= set(conference)
