"""Example questions, made from the library's own papers."""

import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise

from rag.library.store import Store
from rag.paper import Filters, Paper
from rag.text.terms import STOP_WORDS, terms

_SAMPLE = 240


def example_questions(store: Store) -> list[str]:
    return _examples(store, len(store))


@lru_cache(maxsize=4)
def _examples(store: Store, size: int) -> list[str]:
    ids = store.select(Filters())
    papers = store.get(ids[:: max(1, size // _SAMPLE)])
    if not papers:
        return []
    names = _names(store, papers)
    subjects = _subjects(papers)
    questions = [f"What is {name}?" for name in names[:1]]
    questions += [f"What results does {name} report?" for name in names[1:2]]
    if len(names) >= 4:
        questions.append(f"Compare {names[2]} and {names[3]}")
    questions += [f"Which papers are about {subject}?" for subject in subjects[:1]]
    questions += [f"How many papers mention {subject}?" for subject in subjects[1:2]]
    if not names:
        questions.insert(0, f"Summarise “{papers[0].title}”")
    return questions + (["What are the main themes?"] if size >= 10 else [])


def _names(store: Store, papers: list[Paper]) -> list[str]:
    """Names that one paper alone uses, so that a question about one has a single answer."""
    names: list[str] = []
    for paper in papers:
        name = paper.title.partition(":")[0]
        is_coined = re.fullmatch(r"[A-Za-z](?=.*[A-Z])[A-Za-z0-9-]{3,19}", name)
        if (
            is_coined
            and name in paper.abstract
            and len(store.having([terms(name)], Filters())) == 1
        ):
            names.append(name)
        if len(names) == 4:
            break
    return names


def _subjects(papers: list[Paper]) -> list[str]:
    """The pairs of title words that the most abstracts use."""
    in_titles = {pair for paper in papers for pair in _pairs(paper.title)}
    counts = Counter(
        pair for paper in papers for pair in sorted(_pairs(paper.abstract) & in_titles)
    )
    subjects: list[str] = []
    for subject, count in counts.most_common(20):
        if count > 1 and set(terms(subject)).isdisjoint(terms(" ".join(subjects))):
            subjects.append(subject)
    return subjects


def _pairs(text: str) -> set[str]:
    words = re.findall(r"[\w-]+|[^\w\s]", text.lower())
    return {
        " ".join(pair)
        for pair in pairwise(words)
        if all(word.isalpha() and len(word) > 3 and word not in STOP_WORDS for word in pair)
        and pair[0] != "large"
    }
