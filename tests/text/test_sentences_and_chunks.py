import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag.text.chunks import chunk
from rag.text.sentences import sentence_spans, sentences

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)
WORDS = ["We", "cats", "e.g.", "3.5", "end.", "Why?", "$a. B$", "$", "中文。", "(", ".", "x" * 30]
prose = st.lists(st.sampled_from([*WORDS, " ", " ", " ", "\n"]), max_size=60).map("".join)


def count_words(text):
    return len(text.split())


@pytest.mark.parametrize(
    "marked",
    [
        "Author et al. (2020) agree.| So do Writer et al.| We do not.",
        "Some models, e.g. BERT, win vs. GPT by 3.5 points.| Others lose.",
        "It holds for $x = 1. Y$ too.| $n$ is large.",
        "We use two datasets.|In order to rank them, we vote.|Voting is quick.",
        "It wraps torch.Tensor and Node.js at example.org/a.Html today.",
        "Is it so?| Yes!| “It is.”| (Mostly.)| 12 remain.",
        "E. coli and J. Author live in the U.S. for now.| See Fig. 2 and No. 5.",
        "They lack vitamin D.| The rest do not.| mRNA fell.| p53 rose.",
        "Two steps: 1. Sort them.| Then stop.",
        "我们提出一种方法。|准确率为95.5%！|真的吗？",
        "Code is at https://example.org/tide.| It is free.",
    ],
)
def test_sentences_end_at_the_marks(marked):
    assert sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@seeded
@given(prose | st.text())
def test_sentences_cover_all_the_text_in_order(text):
    spans = sentence_spans(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(start < end for start, end in spans)
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


def test_chunks_are_few_and_even():
    text = " ".join(f"Sentence number {number} ends." for number in range(6))
    assert [count_words(piece) for piece in chunk(text, count_words, 20)] == [12, 12]
    assert chunk(text, count_words, 24) == [text]
    assert chunk(" ", count_words, 5) == []


def test_only_an_overlong_sentence_is_cut():
    pieces = chunk("It is short. One two three four five six seven eight.", count_words, 4)
    assert pieces == ["It is short.", "One two three four", "five six seven eight."]


@seeded
@given(prose, st.integers(1, 60), st.sampled_from([len, count_words]))
def test_chunks_fit_and_lose_nothing(text, limit, count):
    pieces = chunk(text, count, limit)
    assert all(0 < count(piece) <= limit and piece in text for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())
