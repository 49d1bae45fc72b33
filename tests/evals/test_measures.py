from dataclasses import replace

import pytest
from scipy.stats import binomtest

from evals.intervals import Estimate, proportion, sign_test
from evals.measures import measure
from evals.questions import Question
from evals.results import Reply
from evals.runner import reply_of, run_questions
from evals.thresholds import parse_thresholds
from rag.answer import Answer, Claim, Evidence, Line
from rag.errors import InputError
from tests.evals.records import LANTERN, PAPERS, TIDEPOOL, no_progress, result


def values(*results):
    return {name: estimate.value for name, estimate in measure(results).items()}


def test_precision_and_recall_are_pooled_and_also_averaged():
    found = values(result("survey", "abcd", "ax"), result("survey", "e", "e"))
    assert found["survey.citation_precision"] == pytest.approx(2 / 3)
    assert found["survey.citation_recall"] == pytest.approx(2 / 5)
    assert found["survey.mean_precision"] == pytest.approx(0.75)
    assert found["survey.mean_recall"] == pytest.approx(0.625)


def test_a_decline_that_names_the_gold_paper_and_echoes_the_fact_is_a_miss():
    found = values(result(facts=("speed",), status="not_stated", text="It gives no speed."))
    assert found["fact.wrongly_declined"] == 1
    for name in ("right_paper", "citation_recall", "mean_precision", "all_facts", "facts_found"):
        assert found[f"fact.{name}"] == 0
    assert "fact.median_words" not in found


def test_facts_count_singly_and_all_together():
    found = values(
        result(facts=("red", "blue"), text="It is red."),
        result(facts=("green",), text="It is green all over. [1]"),
    )
    assert found["facts_found"] == pytest.approx(2 / 3)
    assert found["all_facts"] == 0.5
    assert found["fact.median_words"] == 4


@pytest.mark.parametrize(("cited", "score"), [("ba", 1), ("a", 0), ("abc", 0)])
def test_a_comparison_needs_both_papers_and_no_other(cited, score):
    assert values(result("compare", "ab", cited))["compare.exact_papers"] == score


@pytest.mark.parametrize(("cited", "score"), [("bcdea", 1), ("abcdef", 0), ("b", 0)])
def test_a_search_may_cite_at_most_five(cited, score):
    assert values(result("find", "a", cited))["find.among_five"] == score


def test_counts_are_exact_and_zero_is_a_count():
    right, wrong = result("count", count=0, counted=0), result("count", count=0, counted=None)
    assert values(right, wrong)["count.exact"] == 0.5


def test_declines_are_scored_by_kind_and_chinese_is_not_english():
    found = values(
        result("offtopic", cited="", status="not_found"),
        result("offtopic", cited="", status="error"),
        result("unstated", cited="a", about="a", status="not_stated"),
        result("unstated", cited="b", about="a", status="not_stated"),
        result("unstated", cited="", about="a", status="not_found"),
        result("unstated", cited="a", about="a"),
        result("chinese", status="not_found"),
        result("fact"),
    )
    assert (found["offtopic.declined"], found["unstated.declined"]) == (0.5, 0.75)
    assert found["declined"] == pytest.approx(4 / 6)
    assert found["unstated.names_right_paper"] == 0.25
    assert (found["wrongly_declined"], found["chinese.wrongly_declined"]) == (0, 1)


def test_evidence_must_stand_in_the_stored_abstract_of_the_numbered_paper():
    good = replace(Evidence.of(LANTERN, 0, 20), source=1)
    claims = (
        Claim("Good.", "supported", (good,)),
        Claim("Bare.", "supported"),
        Claim("Shifted.", "supported", (replace(good, start=1),)),
        Claim("Empty.", "supported", (replace(good, end=0, quote=""),)),
        Claim("Misnumbered.", "supported", (replace(good, source=2),)),
        Claim("Refuted.", "contradicted", (good,)),
    )
    answer = Answer(
        question="?", status="answered", blocks=(Line(claims),), sources=[LANTERN, TIDEPOOL]
    )
    scored = replace(result(facts=("introduce Lantern",)), reply=reply_of(answer, PAPERS))
    assert values(scored)["claims_with_evidence"] == pytest.approx(1 / 6)
    assert values(scored)["facts_found"] == 0  # it stands in the quote, not in the text


def test_a_gold_name_without_a_paper_is_reported_and_missed():
    def system(question):
        return Reply(status="answered", text="", sources=("lantern",), notices=("LLM down.",))

    questions = [Question(id=name, question="?", papers=(name,)) for name in ("Murmur", "Sundial")]
    run = run_questions("ours", system, questions, PAPERS, no_progress)
    assert values(*run.results)["right_paper"] == 0.5
    assert "“Sundial” matches no paper" in run.warnings[0]
    assert run.warnings[1] == "Notice on 2 of 2 answers: LLM down."
    with pytest.raises(InputError, match="--library"):
        run_questions("ours", system, questions[1:], PAPERS, no_progress)


@pytest.mark.parametrize(("hits", "total"), [(0, 5), (3, 10), (22, 25), (100, 100)])
def test_intervals_and_the_sign_test_agree_with_scipy(hits, total):
    reference = binomtest(hits, total)
    estimate = proportion([(1, 1)] * hits + [(0, 1)] * (total - hits))
    interval = tuple(reference.proportion_ci(method="wilson"))
    assert (estimate.low, estimate.high) == pytest.approx(interval, abs=1e-6)
    assert sign_test(hits, total - hits) == pytest.approx(reference.pvalue)


def test_many_facts_in_one_question_do_not_narrow_the_interval():
    assert proportion([(50, 50)]).low == pytest.approx(proportion([(1, 1)]).low)


def test_thresholds_bound_from_either_side_and_an_unmeasured_one_fails():
    measures = {"a": Estimate(0.9, 0, 1, 10)}
    thresholds = parse_thresholds(["a=0.9", "a=0.91", "b=0"], ["a=0.9", "a=0.5"], ["a", "b"])
    breached = [bool(each.breach(measures)) for each in thresholds]
    assert breached == [False, True, True, False, True]


@pytest.mark.parametrize("text", ["a", "a=high", "a=nan", "typo=1"])
def test_an_unreadable_threshold_is_refused(text):
    with pytest.raises(InputError):
        parse_thresholds([text], [], ["a"])
