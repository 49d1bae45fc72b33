"""Checks a user's own text, sentence by sentence."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rag.answer import Check
from rag.answering.checking.checker import load_checker
from rag.answering.checking.prose import sentences_of
from rag.errors import InputError
from rag.paper import Paper
from rag.settings import Settings


def check_text(
    text: str, papers_for: Callable[[str], Sequence[Paper]], settings: Settings
) -> Check:
    """`papers_for` gives the papers to check a sentence against, the likeliest first."""
    sentences = sentences_of(text)
    if not sentences:
        raise InputError(
            "The text has no sentence to check. Give prose, not only headings or code."
        )
    checker = load_checker(settings)
    claims, sources = [], list[Paper]()
    for sentence in sentences:
        # Papers from outside a library may share an id, or have none: go by position instead.
        papers = list(papers_for(sentence))
        claim = checker.check(sentence, [replace(p, id=str(n)) for n, p in enumerate(papers)])
        evidence = []
        for item in claim.evidence:
            paper = papers[int(item.paper_id)]
            if paper not in sources:
                sources.append(paper)
            evidence.append(replace(item, paper_id=paper.id, source=sources.index(paper) + 1))
        claims.append(replace(claim, evidence=tuple(evidence)))
    return Check(claims, sources)
