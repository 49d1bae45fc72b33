"""Figures with 95% intervals."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Share = tuple[float, float]  # one question's part and whole: 2 of its 3 facts
Rows = NDArray[np.float64]

_Z = 1.959964
_RESAMPLES = 2000


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    n: int  # questions, claims or queries behind it

    def __str__(self) -> str:
        digits = 3 if max(abs(self.low), abs(self.high)) <= 1 else 1
        return f"{self.value:.{digits}f} [{self.low:.{digits}f}, {self.high:.{digits}f}]"


def proportion(shares: Sequence[Share]) -> Estimate:
    """The pooled share, with Wilson's interval.

    The facts or citations of one question stand or fall together, so the sample size is the
    number of questions, made smaller where some weigh more than others (Kish).
    """
    total = sum(whole for _, whole in shares)
    value = sum(part for part, _ in shares) / total
    size = total**2 / sum(whole**2 for _, whole in shares)
    spread = _Z**2 / size
    centre = (value + spread / 2) / (1 + spread)
    half = math.sqrt(spread * value * (1 - value) + spread**2 / 4) / (1 + spread)
    low, high = max(0.0, min(value, centre - half)), min(1.0, max(value, centre + half))
    return Estimate(value, low, high, len(shares))


def mean_of_two(first: Estimate, second: Estimate) -> Estimate:
    """The mean of two independent shares, with their intervals combined (Newcombe)."""
    value = (first.value + second.value) / 2
    below = math.hypot(first.value - first.low, second.value - second.low) / 2
    above = math.hypot(first.high - first.value, second.high - second.value) / 2
    return Estimate(value, value - below, value + above, first.n + second.n)


def bootstrap(rows: Rows, statistic: Callable[[Rows], float]) -> Estimate:
    """A percentile interval from resampled rows. Seeded, so that a run scores the same twice."""
    random = np.random.default_rng(0)
    drawn = [statistic(random.choice(rows, len(rows))) for _ in range(_RESAMPLES)]
    low, high = np.nanpercentile(drawn, [2.5, 97.5])
    return Estimate(statistic(rows), float(low), float(high), len(rows))


def median(values: Sequence[float]) -> Estimate:
    return bootstrap(np.array(values, dtype=float), lambda rows: float(np.median(rows)))


def mean(values: Sequence[float]) -> Estimate:
    return bootstrap(np.array(values, dtype=float), lambda rows: float(rows.mean()))


def sign_test(ups: int, downs: int) -> float:
    """The two-sided chance of a split this uneven if up and down were equally likely."""
    changes = ups + downs
    tail = sum(math.comb(changes, k) for k in range(min(ups, downs) + 1))
    return min(1.0, 2 * tail / (1 << changes))
