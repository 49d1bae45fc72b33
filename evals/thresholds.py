"""`--min NAME=VALUE` and `--max NAME=VALUE`."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from evals.intervals import Estimate
from rag.errors import InputError


@dataclass(frozen=True)
class Threshold:
    name: str
    bound: float
    is_minimum: bool

    def breach(self, measures: Mapping[str, Estimate]) -> str | None:
        if self.name not in measures:
            return f"{self.name} was not measured: nothing in this run bears on it."
        value = measures[self.name].value
        shortfall = self.bound - value if self.is_minimum else value - self.bound
        if shortfall <= 1e-9:
            return None
        side = "below the minimum" if self.is_minimum else "above the maximum"
        return f"{self.name} is {value:.4g}, {side} of {self.bound:g}."


def parse_thresholds(
    minimums: Sequence[str] | None, maximums: Sequence[str] | None, names: Collection[str]
) -> list[Threshold]:
    return [
        _parse(text, is_minimum, names)
        for texts, is_minimum in ((minimums, True), (maximums, False))
        for text in texts or ()
    ]


def _parse(text: str, is_minimum: bool, names: Collection[str]) -> Threshold:
    name, _, number = (part.strip() for part in text.partition("="))
    try:
        bound = float(number)
    except ValueError:
        bound = math.nan
    if not math.isfinite(bound):
        raise InputError(f"Cannot read the threshold {text!r}. Write it as NAME=0.9.")
    if name not in names:
        nearest = ", ".join(get_close_matches(name, names, cutoff=0))
        raise InputError(f"There is no measure {name!r}. The nearest names are {nearest}.")
    return Threshold(name, bound, is_minimum)
