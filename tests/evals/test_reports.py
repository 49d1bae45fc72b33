import json
from dataclasses import replace

import pytest

from evals.comparison import compare_runs
from evals.html_report import as_html
from evals.report import as_json, as_text
from evals.results import Statement, load_run
from rag.errors import InputError
from tests.evals.records import result, run_of


def test_the_text_lists_each_failure_with_its_cause_and_no_success():
    run = run_of(
        result(id="fine"),
        result(id="astray", cited="b", facts=("62%",)),
        result("offtopic", id="invented"),
    )
    text = as_text(replace(run, titles={"a": "Lantern", "b": "Tidepool"}))
    for expected in ("did not cite “Lantern”", "wrongly cited “Tidepool”", "lacks “62%”"):
        assert expected in text
    assert "invented (offtopic)" in text
    assert "fine (fact)" not in text


def test_the_html_shows_evidence_and_keeps_markup_as_text():
    markup = "<img src=x>"
    statement = Statement(text=markup, cited=("b",), quotes=(f"quoted {markup}",))
    failed = result(id=markup, cited="b", text=markup, statements=(statement,), withheld=(markup,))
    page = as_html(replace(run_of(failed), titles={"b": markup}, warnings=(markup,), llm=markup))
    assert "<mark>quoted &lt;img src=x&gt;</mark>" in page
    assert "<img" not in page


def test_a_saved_run_reads_back_whole(tmp_path):
    run = replace(run_of(result(facts=("x",))), baseline=run_of(result(cited="")))
    path = tmp_path / "run.json"
    path.write_text(json.dumps(as_json(run), indent=1))
    assert load_run(path) == run
    path.write_text("{}")
    with pytest.raises(InputError, match="not a saved run"):
        load_run(path)


def test_runs_are_compared_on_the_questions_they_share():
    before = run_of(*(result(id=str(n), cited="a" if n == 0 else "b") for n in range(9)))
    after = run_of(*(result(id=str(n), cited="b" if n == 0 else "a") for n in range(8)))
    comparison = compare_runs(before, after)
    change = comparison.measures["right_paper"]
    assert (comparison.shared, comparison.left_out) == (8, 1)
    assert (change.before, change.after, change.up, change.down) == (1 / 8, 7 / 8, 7, 1)
    assert change.difference.low < change.difference.value == 0.75
    assert (len(comparison.mended), len(comparison.broken)) == (7, 1)
    with pytest.raises(InputError, match="share no question"):
        compare_runs(before, run_of(result(id="other")))
