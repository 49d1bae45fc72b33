"""A run as text and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import zip_longest
from textwrap import shorten
from typing import Any

from evals.failures import failures
from evals.intervals import Estimate
from evals.measures import MEASURES, measure
from evals.results import Run

_LONGEST_LINE = 300


def table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def systems(run: Run) -> list[Run]:
    return [run, run.baseline] if run.baseline else [run]


def heading(run: Run) -> str:
    llm = f"LLM {run.llm}" if run.llm else "no LLM"
    judge = f", judged by {run.judge}" if run.judge else ""
    return (
        f"{len(run.results)} questions from {run.questions} on {run.library} "
        f"({run.papers:,} papers), {llm}{judge}"
    )


def measure_rows(run: Run) -> list[list[str]]:
    """A header, then a row a measure, with the baseline's figures beside ours."""
    columns = [measure(each.results) for each in systems(run)]
    rows = [["measure", *(c for each in systems(run) for c in (f"{each.system} [95%]", "n"))]]
    for name in (each.name for each in MEASURES):
        if any(name in column for column in columns):
            rows.append([name, *(cell for column in columns for cell in _cells(column.get(name)))])
    return rows


def _cells(estimate: Estimate | None) -> tuple[str, str]:
    return (str(estimate), str(estimate.n)) if estimate else ("-", "-")


def warnings(run: Run) -> list[str]:
    theirs = run.baseline.warnings if run.baseline else ()
    return [*run.warnings, *(f"Baseline: {text}" for text in theirs if text not in run.warnings)]


def as_text(run: Run) -> str:
    """The failures come first, so that the figures are what stays on the screen."""
    failed = failures(run)
    lines = [f"{len(failed)} of {len(run.results)} answers have a fault.", ""]
    for result, found in failed:
        question = result.question
        asked = " → ".join((*question.history, question.question))
        details = [*found, f"answer: {result.reply.text}"]
        lines += [f"{question.id} ({question.kind}) {asked}"]
        lines += [f"    {shorten(detail, _LONGEST_LINE, placeholder=' …')}" for detail in details]
        lines += [""]
    lines += [heading(run), "", table(measure_rows(run)), "", *warnings(run)]
    return "\n".join(lines).rstrip()


def as_json(run: Run) -> dict[str, Any]:
    return {
        "measures": {name: asdict(value) for name, value in measure(run.results).items()},
        "failures": {result.question.id: found for result, found in failures(run)},
        **asdict(run),
        "baseline": as_json(run.baseline) if run.baseline else None,
    }
