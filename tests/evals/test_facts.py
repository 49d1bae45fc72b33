import pytest

from evals.facts import holds_fact, word_count


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("It uses a KOOPMAN operator.", "Koopman"),
        ("It has 40.", "40"),
        ("It has 40, or more.", "40"),
        ("It gains 40% [1].", r"40\%"),
        (r"It is $13\times$ faster.", r"$13\times$"),
        (r"The rate is $n/d^{1/4}$.", "n/d^{1/4}"),
        ("Scores lie in [0, 1].", "[0, 1]"),
        ("It runs on two\n robots.", "two robots"),
        ("It ran on seven [2] robots.", "seven robots"),
    ],
)
def test_a_fact_is_found(text, fact):
    assert holds_fact(text, fact)


@pytest.mark.parametrize("text", ["140", "400", "40.5", "1.40", "1,040", "40,000", "0.40"])
def test_a_number_inside_another_is_no_match(text):
    assert not holds_fact(f"It reaches {text} points.", "40")


@pytest.mark.parametrize(
    "text",
    ["Yes [2].", "Yes [1, 2].", "Yes [1][2].", "Yes 【2】.", "Source 2 agrees.", "1. A\n2. B"],
)
def test_a_marker_or_list_number_is_no_fact(text):
    assert not holds_fact(text, "2")


def test_markers_and_punctuation_are_not_words():
    assert word_count("- It works well. [1][2] | Yes") == 4
