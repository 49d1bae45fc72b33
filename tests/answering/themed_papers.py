"""Invented papers on three plainly different subjects."""

from rag.paper import Paper

_SUBJECTS = {
    "federated learning": ["hospitals", "phones", "banks", "slow clients", "private clients"],
    "protein folding": ["enzymes", "antibodies", "membranes", "amino acids"],
    "speech recognition": ["accents", "noisy audio", "children"],
}


def themed_papers():
    return [
        Paper(
            title=f"{subject.title()} for {case.title()}",
            abstract=f"Progress in {subject} is slow for {case}. In this paper, we study "
            f"{subject} with {case} and measure the gain. The gain is {10 + n}% over 3 runs.",
            authors=("A. Author", "B. Writer", "C. Scribe")[: n % 4],
            year=2024 - n,
        )
        for subject, cases in _SUBJECTS.items()
        for n, case in enumerate(cases)
    ]
