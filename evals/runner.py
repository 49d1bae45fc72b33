"""Puts questions to a system and records its replies beside the gold papers."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import rag
from evals.gold import PaperFinder
from evals.questions import Question
from evals.results import Reply, Result, Run, Statement
from rag.answer import Answer, Claim
from rag.errors import InputError
from rag.paper import Paper

Progress = Callable[[str, int, int], None]
System = Callable[[Question], Reply]


def product(
    library: "rag.Library", papers: Mapping[str, Paper], llm_model: str | None, llm_url: str | None
) -> System:
    """`rag.ask`, with each earlier question asked in turn."""

    def reply(question: Question) -> Reply:
        answers: list[Answer] = []
        for text in (*question.history, question.question):
            answers.append(
                rag.ask(
                    text,
                    history=tuple(answers),
                    library=library,
                    llm_model=llm_model or "",
                    llm_url=llm_url,
                )
            )
        return reply_of(answers[-1], papers)

    return reply


def reply_of(answer: Answer, papers: Mapping[str, Paper]) -> Reply:
    statements = tuple(
        Statement(
            text=claim.text,
            cited=tuple(dict.fromkeys(evidence.paper_id for evidence in claim.evidence)),
            quotes=tuple(evidence.quote for evidence in claim.evidence),
            valid_evidence=_has_valid_evidence(claim, answer, papers),
        )
        for claim in answer.claims
    )
    return Reply(
        status=answer.status,
        text=answer.text,
        sources=tuple(paper.id for paper in answer.sources),
        related=tuple(paper.id for paper in answer.related),
        statements=statements,
        withheld=tuple(f"{claim.text} ({claim.reason})" for claim in answer.withheld),
        notices=tuple(answer.notices),
        understood=f"{answer.kind}: {answer.understood}" if answer.understood else answer.kind,
        count=answer.count,
    )


def _has_valid_evidence(claim: Claim, answer: Answer, papers: Mapping[str, Paper]) -> bool:
    """Each quote stands where it says in the stored abstract of the paper that [n] names."""
    numbered = {n: paper.id for n, paper in enumerate(answer.sources, 1)}
    return (
        claim.verdict == "supported"
        and bool(claim.evidence)
        and all(
            numbered.get(evidence.source) == evidence.paper_id
            and evidence.paper_id in papers
            and evidence.quote.strip()
            and evidence.quote == papers[evidence.paper_id].abstract[evidence.start : evidence.end]
            for evidence in claim.evidence
        )
    )


def run_questions(
    name: str,
    system: System,
    questions: Sequence[Question],
    papers: Mapping[str, Paper],
    progress: Progress,
) -> Run:
    gold, warnings = _gold_ids(questions, papers)
    results = []
    for done, question in enumerate(questions):
        progress(f"asking {name}", done, len(questions))
        try:
            reply = system(question)
        except InputError as error:
            raise InputError(f"Question {question.id}: {error}") from error
        wanted = tuple(dict.fromkeys(gold[paper] for paper in question.papers))
        about = gold[question.about] if question.about else None
        results.append(Result(question=question, gold=wanted, about=about, reply=reply))
    progress(f"asking {name}", len(questions), len(questions))

    # A dead LLM is only a notice on each answer, yet it changes what the whole run measures.
    notices = Counter(notice for result in results for notice in result.reply.notices)
    warnings += [f"Notice on {n} of {len(results)} answers: {t}" for t, n in notices.most_common()]
    seen = {*gold.values(), *(p for r in results for p in (*r.reply.sources, *r.reply.related))}
    return Run(
        system=name,
        papers=len(papers),
        warnings=tuple(warnings),
        titles={paper: papers[paper].title for paper in sorted(seen) if paper in papers},
        results=tuple(results),
    )


def _gold_ids(
    questions: Sequence[Question], papers: Mapping[str, Paper]
) -> tuple[dict[str, str], list[str]]:
    finder = PaperFinder(papers.values())
    ids, warnings = {}, []
    for question in questions:
        for name in filter(None, (*question.papers, question.about)):
            found = finder.find(name)
            ids[name] = found[0].id if len(found) == 1 else f"?{name}"
            if len(found) != 1:
                fits = f"{len(found)} papers" if found else "no paper"
                warnings.append(f"{question.id}: “{name}” matches {fits}, and counts as missed.")
    if ids and all(paper.startswith("?") for paper in ids.values()):
        raise InputError(
            f"No gold paper, such as “{next(iter(ids))}”, matches one paper of this library. "
            "Name the library that the questions are about with --library."
        )
    return ids, warnings
