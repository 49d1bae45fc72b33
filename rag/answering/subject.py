"""The paper that a description points at, if the library has it."""

import re
from dataclasses import dataclass

from rag.answering.reply import Context
from rag.answering.understanding.names import (
    is_coinage,
    mentions_name,
    subject_names,
    written_names,
)
from rag.paper import Filters, Paper
from rag.retrieval.query import corrections
from rag.retrieval.ranking import Candidate, searchable_text
from rag.retrieval.weights import coverage, term_weights
from rag.text.terms import terms

_LOOKED_AT = 5
_LEAST_FIT = 1.5
_SURE_FIT = 5.0
_FIT_THAT_EXCUSES_A_NAME = 10.0
_PROPER_NAME = re.compile(r"(?<=\b[Tt]he )[A-Z][a-z]+(?: [A-Z][a-z]+)+(?= [a-z]|\?)")
_DESCRIBES = re.compile(r"\b(?:paper|work|study|they)\b")
_SMALL_SUBJECT = re.compile(r"\b(?:does|did) ([a-z]{5,})\b")
_SMALL_NAME = re.compile(r"(?:^|\b(?:is|was|can|of|in|about|for) )([a-z]{5,})\b")


@dataclass(frozen=True)
class Located:
    nearest: list[Candidate]
    fitting: list[Candidate]  # best first; empty if the library has no such paper
    sure: bool = False
    unknown_name: str = ""


def locate(text: str, filters: Filters, context: Context) -> Located:
    nearest = context.find(text, _LOOKED_AT, filters, "reranked")
    weights = term_weights(text, context.store)

    def fit(candidate: Candidate) -> float:
        covered = coverage(weights, searchable_text(candidate.paper))
        # A paper still waiting for its vector is given the cosine of a middling match.
        return (candidate.relevance or 0.0) + 10 * covered + 8 * (candidate.cosine or 0.4)

    fitting = nearest
    for name in subject_names(text):
        holding = [c for c in fitting if mentions_name(c.paper, name)]
        if not holding and not _is_common_abbreviation(name, context):
            return Located(nearest, [], unknown_name=name if is_absent(name, context) else "")
        fitting = holding or fitting
    best = fit(fitting[0]) if fitting else 0.0
    if name := unknown_name(text, context):
        # In "what does the paper on X get on NewBench?" the unknown name is not the subject.
        may_be_incidental = not is_coinage(name.split()[0]) or _DESCRIBES.search(text)
        if best < _FIT_THAT_EXCUSES_A_NAME or not may_be_incidental:
            return Located(nearest, [], unknown_name=name)
    return Located(nearest, [c for c in fitting if fit(c) >= _LEAST_FIT], best >= _SURE_FIT)


def find_subject(text: str, filters: Filters, context: Context) -> Paper | None:
    located = locate(text, filters, context)
    return located.fitting[0].paper if located.sure and located.fitting else None


def unknown_name(text: str, context: Context) -> str:
    """A name in the text that no paper has. In small letters it must stand where a subject does."""
    names = [
        n for n in written_names(text) if is_coinage(n) and not re.fullmatch("[A-Z]{2,4}s?", n)
    ]
    names += _PROPER_NAME.findall(text)
    # The embedder's vocabulary holds an ordinary word whole, or in two pieces.
    for cue, pieces in ((_SMALL_SUBJECT, 1), (_SMALL_NAME, 2)):
        for word in cue.findall(text) if text[1:].islower() else ():
            is_odd = is_absent(word, context) and context.store.embedder.count_tokens(word) > pieces
            if is_odd and not corrections(word, context.store):
                names.append(word)
    return next((name for name in names if is_absent(name, context)), "")


def unknown_subject(text: str, context: Context) -> str:
    """The X of "what does X reach on ImageNet?", if no paper has it."""
    name = unknown_name(text, context)
    return name if name and re.search(rf"(?i:\b(?:does|did)) {re.escape(name)}", text) else ""


def is_absent(name: str, context: Context) -> bool:
    bare = re.sub(r"-[a-z]{3,}$", "", name)  # GPU-friendly
    spellings = {tuple(terms(s)) for s in (bare, bare.replace("-", ""), bare.removesuffix("s"))}
    return not any(context.store.having([phrase]) for phrase in spellings)


def _is_common_abbreviation(name: str, context: Context) -> bool:
    """A paper can be about LLMs without the letters."""
    return (
        bool(re.fullmatch("[A-Z]{2,4}s?", name)) and len(context.store.having([terms(name)])) > 20
    )
