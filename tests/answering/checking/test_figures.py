import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rag.answering.checking.figures import figures_in
from rag.answering.checking.passages import abstract_of
from rag.answering.checking.quantities import check_figures
from rag.paper import Paper


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("three times, 3x, 3× and threefold", [(3, "times")] * 4),
        ("twenty-five per cent or 25%", [(25, "%")] * 2),
        ("4.5M, 4,500,000 or 4.5 million", [(4.5e6, "")] * 3),
        ("two hundred and fifty thousand", [(250_000, "")]),
        ("1e-4 and 2×10^3", [(1e-4, ""), (2000, "")]),
        ("2-3x and 10%-20%", [(2, "times"), (3, "times"), (10, "%"), (20, "%")]),
        ("5 percentage points in 320KB at -3.5", [(5, "points"), (320, "KB"), (-3.5, "")]),
        ("it halves time and doubles speed", [(50, "%"), (2, "times")]),
        ("GPT-4 on Human3.6M, top-1, pass@10, one of zero-shot", []),
    ],
)
def test_figures_are_read_as_values(text, expected):
    assert [(figure.value, figure.unit) for figure in figures_in(text)] == expected


@pytest.mark.parametrize(
    ("claimed", "stated", "follows"),
    [
        ("21%", "12%", False),
        ("21%", "21x", False),
        ("5%", "5 percentage points", False),
        ("3 days", "3 hours", False),
        ("7 million", "7B", False),
        ("73.6%", "73.62%", True),
        ("74%", "73.62%", False),
        ("about 74%", "73.62%", True),
        ("about 90%", "73.62%", False),
        ("over 70%", "73.62%", True),
        ("over 75%", "73.62%", False),
        ("over 4x", "3x", False),
        ("over 100", "over 108", True),
        ("under 110", "over 108", False),
        ("at least 3x", "up to 3x", False),
        ("halves", "50%", True),
    ],
)
def test_a_figure_may_be_rounded_or_bounded_but_not_changed(claimed, stated, follows):
    assert figures_in(claimed)[0].follows_from(figures_in(stated)[0]) is follows


@pytest.mark.parametrize(
    ("abstract", "right", "wrong"),
    [
        (
            "Foo scores 70.6% AUC on SetA and 57.4% on SetB.",
            "Foo scores 57.4% AUC on SetB.",
            "Foo scores 57.4% AUC on SetA.",
        ),
        (
            "Foo lowers workload by 44% and raises usability by 46% in a user study.",
            "In a user study, workload fell by 44%.",
            "In a user study, workload fell by 46%.",
        ),
        (
            "On SetA, SetB and SetC, recall is 61.5, 72.5 and 83.5, respectively.",
            "Recall is 72.5 on SetB.",
            "Recall is 72.5 on SetC.",
        ),
        (
            "We propose Foo. While BarNet solves only 4% of puzzles, our method reaches 74%.",
            "Foo solves 74% of puzzles, while BarNet solves 4%.",
            "Foo solves 4% of puzzles.",
        ),
        (
            "We propose Foo. Our method has an error of 3.1%, compared with 8.4% for BarNet.",
            "BarNet has an error of 8.4%.",
            "Foo has an error of 8.4%.",
        ),
        (
            "Accuracy rises from 40% to 55%.",
            "Accuracy goes up to 55% from 40%.",
            "Accuracy rises from 55% to 40%.",
        ),
        (
            "The small model has 86% top accuracy. Quantising weights saves 30% of disk space.",
            "Disk space shrinks by 30%.",
            "Disk space shrinks by 86%.",
        ),
        (
            "We cut 3D shapes into 2D panels.",
            "Each panel has a 2D shape.",
            "Each panel has a 4D shape.",
        ),
        (
            "We test on maths, code and law.",
            "They test on three domains.",
            "They test on five domains.",
        ),
    ],
)
def test_a_figure_must_be_said_of_the_same_thing(abstract, right, wrong):
    paper = abstract_of(Paper(abstract=abstract))
    assert check_figures(right, paper).objection is None
    assert check_figures(wrong, paper).objection is not None


PIECES = ["1", "2.5", "0", "%", "x", "-", " to ", " and ", ", ", "one ", "million ", "e99", "K"]
PIECES += [" respectively", "SetA ", "up to ", "half ", " ", "ſix", "٣", "dozen", "cost "]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_has_figures_that_lie_in_it_and_can_be_checked(text):
    assert all(text[f.start : f.end] == f.text for f in figures_in(text))
    check = check_figures(text, abstract_of(Paper(abstract=f"Cost is 2.5% here. {text}")))
    assert check.objection is None or check.objection.reason
