"""Two runs, compared question by question."""

import math
from dataclasses import dataclass

import numpy as np

from evals.failures import faults
from evals.intervals import Estimate, Rows, bootstrap, sign_test
from evals.measures import MEASURES, Measure
from evals.report import table
from evals.results import Result, Run
from rag.errors import InputError


@dataclass(frozen=True)
class Change:
    before: float
    after: float
    difference: Estimate
    up: int
    down: int
    p: float


@dataclass(frozen=True)
class Comparison:
    shared: int
    left_out: int
    measures: dict[str, Change]
    mended: list[str]
    broken: list[str]

    def __str__(self) -> str:
        rows = [["measure", "before", "after", "difference [95%]", "up", "down", "p"]]
        for name, c in self.measures.items():
            figures = f"{c.before:.3f}", f"{c.after:.3f}", c.difference, c.up, c.down, f"{c.p:.3f}"
            rows.append([name, *map(str, figures)])
        lines = [f"{self.shared} questions are in both runs, and {self.left_out} in only one.", ""]
        lines += [table(rows)]
        for title, questions in (("Mended", self.mended), ("Broken", self.broken)):
            lines += ["", f"{title}: {len(questions)}", *(f"    {text}" for text in questions)]
        return "\n".join(lines)


def compare_runs(before: Run, after: Run) -> Comparison:
    earlier = {(r.question.id, r.question.question): r for r in before.results}
    pairs = [
        (earlier[key], result)
        for result in after.results
        if (key := (result.question.id, result.question.question)) in earlier
    ]
    if not pairs:
        raise InputError("The two runs share no question. Run both on the same question file.")
    mended, broken = [], []
    for old, new in pairs:
        were, are = faults(old, before), faults(new, after)
        if were and not are:
            mended.append(f"{new.question.id} {new.question.question}")
        elif are and not were:
            broken.append(f"{new.question.id} {new.question.question} ({'; '.join(are)})")
    return Comparison(
        shared=len(pairs),
        left_out=len(before.results) + len(after.results) - 2 * len(pairs),
        measures={each.name: change for each in MEASURES if (change := _change(each, pairs))},
        mended=mended,
        broken=broken,
    )


def _change(measure: Measure, pairs: list[tuple[Result, Result]]) -> Change | None:
    def value(shares: Rows) -> float:
        parts, wholes = shares[shares[:, 1] > 0].T
        if not len(parts):
            return math.nan
        return float(np.median(parts) if measure.is_median else parts.sum() / wholes.sum())

    rows = np.array([(*measure.share(old), *measure.share(new)) for old, new in pairs], dtype=float)
    rows = rows[(rows[:, 1] > 0) | (rows[:, 3] > 0)]
    before, after = value(rows[:, :2]), value(rows[:, 2:])
    if math.isnan(before) or math.isnan(after):
        return None
    difference = bootstrap(rows, lambda drawn: value(drawn[:, 2:]) - value(drawn[:, :2]))
    moves = rows[:, 2] * rows[:, 1] - rows[:, 0] * rows[:, 3]
    up, down = int((moves > 0).sum()), int((moves < 0).sum())
    return Change(before, after, difference, up, down, sign_test(up, down))
