"""A question that one abstract answers, or should."""

import re
from dataclasses import replace

from rag.answering.aspects import Aspect, aspect, gist
from rag.answering.compose import quoted, say
from rag.answering.examination import Findings, examine
from rag.answering.handlers.candidates import find_papers
from rag.answering.reply import NEAREST_SHOWN, Context, Key, Reply, not_found, not_stated
from rag.answering.subject import Located, locate, unknown_subject
from rag.answering.understanding.asks import asks_in, open_aspects
from rag.answering.understanding.intent import Intent
from rag.answering.understanding.names import mentions_name, squash, subject_names, without_titles
from rag.paper import Paper
from rag.text.formulas import plain

_CLOSE_SCORE = 0.05
_MOST_PAPERS = 3
_LONGEST_GENERAL = 11  # words
_ONE_PAPER = re.compile(
    r"\b(?:paper|work|study|they|their|it|its|authors|there's|(?:the|that) (?:\S+ ){0,3}(?:method|"
    r"model|approach|framework|system|dataset|benchmark|algorithm))\b",
    re.IGNORECASE,
)


def answer_fact(intent: Intent, context: Context) -> Reply:
    # Another name in the question, such as a data set's, must not lend its paper's figures.
    if name := unknown_subject(intent.text, context):
        nearest = context.find(intent.text, NEAREST_SHOWN, intent.filters, "fused")
        if not any(mentions_name(paper, name) for paper in intent.papers):
            return not_found(nearest, f"No abstract here mentions “{name}”.")
    if intent.papers:
        return _from_named(intent.text, intent.papers[0], context)
    located = locate(intent.text, intent.filters, context)
    if located.unknown_name:
        return not_found(located.nearest, f"No abstract here mentions “{located.unknown_name}”.")
    reply = _from_described(intent.text, located, context)
    is_description = not asks_in(intent.text)[0].is_sentence and len(intent.text.split()) > 7
    if reply.status != "answered" and is_description:
        return find_papers(intent, context)
    return reply


def _from_named(question: str, paper: Paper, context: Context) -> Reply:
    question = without_titles(question, [paper])
    if aspects := open_aspects(question, paper):
        return _summary(paper, aspects)
    [findings] = examine(question, [paper], context)
    return _quotes([(paper, findings)]) if findings.answers else not_stated(paper)


def _summary(paper: Paper, aspects: tuple[Aspect, ...]) -> Reply:
    sentences = [s for which in aspects if (s := aspect(paper, which))] or [gist(paper)]
    return Reply(blocks=(quoted(paper, sentences),), papers=(paper,), keys=(Key(sentences[0]),))


def _from_described(question: str, located: Located, context: Context) -> Reply:
    if not located.fitting:
        return not_found(located.nearest)
    best = located.fitting[0]
    is_general = _is_general(question)
    # Only a near tie earns a second paper a reading: its figure would pass for the first one's.
    rivals = [c for c in located.fitting if c.score >= best.score - _CLOSE_SCORE]
    papers = [c.paper for c in rivals[: _MOST_PAPERS if is_general else 2]]
    examined = list(zip(papers, examine(question, papers, context), strict=True))
    answering = [(p, f) for p, f in examined if f.answers and _is_of_the_subject(question, p, f)]
    if not is_general and answering and answering[0][0] != best.paper:
        answering = [(p, f) for p, f in answering if not f.doubtful]
    if not answering:
        is_one_paper = located.sure and (len(rivals) == 1 or not is_general)
        return not_stated(best.paper) if is_one_paper else not_found(located.nearest)
    sure = [(paper, findings) for paper, findings in answering if not findings.doubtful]
    reply = _quotes((sure if is_general else sure[:1]) or answering[:1])
    return replace(reply, related=tuple(candidate.paper for candidate in located.fitting))


def _is_general(question: str) -> bool:
    """Short, and about a subject: a long description means one paper."""
    is_short = len(question.split()) <= _LONGEST_GENERAL
    return is_short and not _ONE_PAPER.search(question) and asks_in(question)[0].form != "quantity"


def _is_of_the_subject(question: str, paper: Paper, findings: Findings) -> bool:
    """A paper that only mentions GPT-4 gives GPT-4's figures in the sentences that name it."""
    if asks_in(question)[0].form != "quantity":
        return True
    said = squash(plain(" ".join([paper.title, *(quote.quote for quote in findings.quotes)])))
    names = [name for name in subject_names(question) if re.search(r"\d", name)]
    return all(squash(name) in said for name in names)


def _quotes(examined: list[tuple[Paper, Findings]]) -> Reply:
    if len(examined) > 1:
        blocks = [quoted(paper, [key.sentence for key in f.keys]) for paper, f in examined]
    else:
        [(paper, findings)] = examined
        blocks = [quoted(paper, findings.quotes)]
        blocks += [say(f"It does not state the rest: {ask}") for ask in findings.unanswered]
    return Reply(
        blocks=tuple(blocks),
        papers=tuple(paper for paper, _ in examined),
        keys=tuple(key for _, findings in examined for key in findings.keys),
        doubtful=all(findings.doubtful for _, findings in examined),
    )
