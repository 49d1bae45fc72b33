"""Scores `rag.check` on labelled claims: supported against the rest."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import rag
from evals.claims import load_claims
from evals.intervals import Estimate, mean_of_two, proportion
from evals.report import table
from evals.runner import Progress

MEASURE_NAMES = ("balanced_accuracy", "supported_passed", "unsupported_caught")


@dataclass(frozen=True, kw_only=True)
class CheckedClaim:
    claim: str
    title: str
    kind: str
    supported: bool
    verdict: str
    reason: str = ""
    quotes: tuple[str, ...] = ()

    @property
    def right(self) -> bool:
        return self.supported == (self.verdict == "supported")


@dataclass(frozen=True)
class CheckerScores:
    measures: dict[str, Estimate]
    accuracy_by_kind: dict[str, Estimate]
    warnings: list[str]
    claims: Sequence[CheckedClaim]

    def __str__(self) -> str:
        wrong = [claim for claim in self.claims if not claim.right]
        lines = [f"{len(wrong)} of {len(self.claims)} verdicts are wrong.", ""]
        for claim in wrong:
            label = claim.kind or ("supported" if claim.supported else "not supported")
            lines += [f"({label}) {claim.claim}", f"    {claim.verdict} {claim.reason}".rstrip()]
        by_kind = {f"accuracy on {kind}": value for kind, value in self.accuracy_by_kind.items()}
        rows = [[name, str(e), str(e.n)] for name, e in {**self.measures, **by_kind}.items()]
        lines += ["", table([["measure", "value [95%]", "n"], *rows]), "", *self.warnings]
        return "\n".join(lines).rstrip()


def score_checker(path: Path, corpus: Path, limit: int | None, progress: Progress) -> CheckerScores:
    claims, warnings = load_claims(path, corpus)
    if limit and limit < len(claims):
        claims = random.Random(0).sample(claims, limit)
    checked = []
    for done, claim in enumerate(claims, 1):
        check = rag.check(claim.text, claim.paper)
        checked.append(
            CheckedClaim(
                claim=claim.text,
                title=claim.paper.title,
                kind=claim.kind,
                supported=claim.supported,
                verdict=check.verdict,
                reason=" ".join(each.reason for each in check.claims if each.reason),
                quotes=tuple(evidence.quote for evidence in check.evidence),
            )
        )
        progress("checking", done, len(claims))
    return summarise(checked, warnings)


def summarise(checked: Sequence[CheckedClaim], warnings: list[str]) -> CheckerScores:
    measures = {
        name: _accuracy(claims)
        for name, label in (("supported_passed", True), ("unsupported_caught", False))
        if (claims := [claim for claim in checked if claim.supported is label])
    }
    if len(measures) == 2:
        measures = {"balanced_accuracy": mean_of_two(*measures.values()), **measures}
    kinds = sorted({claim.kind for claim in checked if claim.kind})
    by_kind = {kind: _accuracy([c for c in checked if c.kind == kind]) for kind in kinds}
    return CheckerScores(measures, by_kind, warnings, checked)


def _accuracy(claims: Sequence[CheckedClaim]) -> Estimate:
    return proportion([(claim.right, 1) for claim in claims])
