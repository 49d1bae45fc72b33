"""The sentence of an abstract that states its problem, its method or its results."""

import re
from typing import Literal

from rag.answer import Evidence
from rag.paper import Paper
from rag.text.labels import coined_names, title_head
from rag.text.sentences import sentence_spans

Aspect = Literal["problem", "method", "results"]

_AUTHORS = r"(?:we|this (?:paper|work|study|article)|the (?:authors|paper|work|study))"
_PROPOSES = re.compile(
    rf"\b{_AUTHORS} (?:\w+ ){{0,3}}?(?:propos|introduc|present|develop|design|devis|construct|"
    r"build|creat|releas|formulat|formali[sz]|contribut|offer)"
    r"|\b(?:is|are) (?:proposed|introduced|presented)\b|^methods?\b|提出",
    re.IGNORECASE,
)
_DEFINES = re.compile(r"\b(?:is|are) (?:an?|the)\b|, an? ")
_OWN_WORK = re.compile(rf"\b(?:{_AUTHORS}|our|here,)\W|本文|我们", re.IGNORECASE)
_DIFFICULTY = re.compile(
    r"\b(?:however|yet|but|despite|although|unfortunately|challeng\w+|limit\w+|lack\w*|suffer\w*|"
    r"fail\w*|struggl\w+|difficult\w*|costly|expensive|prohibitive\w*|remains?|unclear|problems?|"
    r"bottleneck|hinder\w*|cannot|vulnerab\w+|poorly|overlook\w*|open question|little)\b|然而|问题",
    re.IGNORECASE,
)
_FINDING = re.compile(
    r"\b(?:outperform\w*|achiev\w+|surpass\w*|beats?|improv(?:es|ed|ing|ements?)|reduc(?:es|ing)|"
    r"show(?:s|ed)?|demonstrat\w+|prov(?:es?|ed)|finds?|found|reveal\w*|results?|experiments?|"
    r"state-of-the-art|attains?|reach(?:es|ing)|yields?)\b|实验|结果",
    re.IGNORECASE,
)
_MEASURE = re.compile(r"\d\s?(?:%|×|x\b|times\b|points?\b)|\d\.\d")
BOILERPLATE = re.compile(
    r"https?://|www\.|©|\b(?:code|data(?:sets?)?|models?)\b.{0,40}\b(?:is|are|be)\b.{0,20}"
    r"\b(?:available|released)\b",
    re.IGNORECASE,
)


def sentences_of(paper: Paper) -> list[Evidence]:
    return [Evidence.of(paper, start, end) for start, end in sentence_spans(paper.abstract)]


def aspect(paper: Paper, which: Aspect) -> Evidence | None:
    """None where no sentence reads as that aspect."""
    sentences = sentences_of(paper)
    turn = _contribution(paper, sentences)
    if which == "method":
        return None if turn is None else sentences[turn]
    if which == "problem":
        return _problem(sentences[1:3] if turn == 0 else sentences[: turn or 2])
    return _results(sentences[0 if turn is None else turn + 1 :]) or _measured(sentences)


def gist(paper: Paper) -> Evidence:
    """The one sentence that best says what the paper does."""
    return aspect(paper, "method") or sentences_of(paper)[0]


def _contribution(paper: Paper, sentences: list[Evidence]) -> int | None:
    names = [*_title_name(paper), *coined_names(paper.abstract)[:1]]
    named = {i for i, s in enumerate(sentences) if any(name in s.quote for name in names)}
    proposing = {i for i, s in enumerate(sentences) if _PROPOSES.search(s.quote)}
    own = {i for i, s in enumerate(sentences) if _OWN_WORK.search(s.quote)}
    defining = {i for i in named if _DEFINES.search(sentences[i].quote)}
    choices = (named & proposing, proposing, defining, named, own)
    return next((min(choice) for choice in choices if choice), None)


def _title_name(paper: Paper) -> list[str]:
    head = title_head(paper.title).partition(" (")[0]
    return [head] if head and len(head.split()) <= 4 else []


def _problem(opening: list[Evidence]) -> Evidence | None:
    best = max(opening, key=lambda s: len(_DIFFICULTY.findall(s.quote)), default=None)
    if best and _DIFFICULTY.search(best.quote):
        return best
    studied = next((s for s in opening if _OWN_WORK.search(s.quote)), None)
    return studied or (opening[-1] if opening and opening[0].start == 0 else None)


def _measured(sentences: list[Evidence]) -> Evidence | None:
    found = (s for s in sentences if _MEASURE.search(s.quote) and _FINDING.search(s.quote))
    return next(found, None)


def _results(closing: list[Evidence]) -> Evidence | None:
    def strength(sentence: Evidence) -> int:
        cues = min(len(_FINDING.findall(sentence.quote)), 3)
        return cues + 3 * bool(_MEASURE.search(sentence.quote))

    findings = [s for s in closing if strength(s) and not BOILERPLATE.search(s.quote)]
    return max(findings, key=strength, default=None)
