import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag.text.labels import coined_names, derive_label


@pytest.mark.parametrize(
    ("abstract", "label"),
    [
        ("BERT is slow. We introduce TideNet, a quick model. TideNet beats BERT.", "TideNet"),
        ("We propose Slow Tide Tuning (STT) for ships.", "Slow Tide Tuning (STT)"),
        ("We present a novel solver named Reef2, which is exact.", "Reef2"),
        ("We study tides in shallow bays, where waves break.", "Tides in shallow bays"),
        ("In recent years, the harbour has silted up. Ships wait.", "Harbour has silted up"),
        ("潮汐预测十分困难。我们提出一种方法。", "潮汐预测十分困难"),
    ],
)
def test_the_label_is_the_coined_name_or_the_topic(abstract, label):
    assert derive_label(abstract) == label


def test_names_that_are_only_used_are_not_coined():
    abstract = "Adam and LoRA are common. We propose a remedy: LLMs vote. We call it Ballot."
    assert coined_names(abstract) == ["Ballot"]


WORDS = ["We", "propose", "study", "the", "Tide", "(TN)", "that", "waves,", "rise.", "called", "("]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=40).map(" ".join))
def test_a_label_is_short_and_in_the_abstracts_own_words(abstract):
    label = derive_label(abstract)
    assert 0 < len(label) <= 100
    assert label.lower() in abstract.lower()
