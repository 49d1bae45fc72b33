"""What went wrong with a reply, in words."""

from collections.abc import Iterable

from evals.measures import MOST_CANDIDATES
from evals.results import Result, Run


def failures(run: Run) -> list[tuple[Result, list[str]]]:
    return [(result, found) for result in run.results if (found := faults(result, run))]


def faults(result: Result, run: Run) -> list[str]:
    reply = result.reply
    if reply.status == "error":
        return ["no reply"]
    found = _answer_faults(result, run) if result.question.answerable else _decline_faults(result)
    for statement in reply.statements:
        if statement.valid_evidence is False:
            found.append(f"no valid evidence for “{statement.text}”")
        if statement.judgement and not statement.judgement.supported:
            found.append(f"the judge finds no support for “{statement.text}”")
    return found


def _decline_faults(result: Result) -> list[str]:
    reply = result.reply
    if not reply.declined:
        return ["answered, though no abstract says"]
    if result.about and (reply.status != "not_stated" or result.about not in reply.sources):
        return [f"declined ({reply.status}) without naming “{result.question.about}”"]
    return []


def _answer_faults(result: Result, run: Run) -> list[str]:
    question, reply = result.question, result.reply
    if reply.declined:
        return [f"wrongly declined ({reply.status})"]
    found = []
    if question.kind == "count" and reply.count != question.count:
        found.append(f"counted {reply.count}, not {question.count}")
    if missed := [paper for paper in result.gold if paper not in result.cited]:
        found.append(f"did not cite {_quoted(map(run.title, missed))}")
    if question.kind == "find":
        if len(result.cited) > MOST_CANDIDATES:
            found.append(f"cited {len(result.cited)} papers")
    elif result.gold and (extra := [p for p in reply.sources if p not in result.gold]):
        found.append(f"wrongly cited {_quoted(map(run.title, extra))}")
    if result.missing_facts:
        found.append(f"lacks {_quoted(result.missing_facts)}")
    return found


def _quoted(texts: Iterable[str]) -> str:
    return ", ".join(f"“{text}”" for text in texts)
