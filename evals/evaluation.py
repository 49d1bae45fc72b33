"""One evaluation from start to end: the product, then the baseline, then the judge."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import rag
from evals.judge import Judge
from evals.questions import STARTER_QUESTIONS, load_questions
from evals.results import Run
from evals.runner import Progress, product, run_questions
from rag.errors import InputError
from rag.interface import library_in_use, store_of
from rag.models.llm import load_llm
from rag.settings import Settings, environment


@dataclass(frozen=True, kw_only=True)
class Plan:
    questions: Path | None = None
    library: Path | None = None
    kinds: tuple[str, ...] = ()
    limit: int | None = None
    llm_model: str | None = None
    llm_url: str | None = None
    baseline: bool = False
    baseline_top_k: int = 2
    judge_model: str | None = None
    judge_url: str | None = None


def evaluate(plan: Plan, progress: Progress) -> Iterator[Run]:
    """Yields the run after each stage, so that a later stage cannot lose an earlier one."""
    questions = load_questions(plan.questions or STARTER_QUESTIONS, plan.kinds, plan.limit)
    settings = Settings.load(llm_model=plan.llm_model, llm_url=plan.llm_url)
    if plan.baseline and not settings.llm_model:
        raise InputError("The stock pipeline cannot answer without an LLM. Set --llm-model.")
    if plan.judge_url and not plan.judge_model:
        raise InputError("--judge-url names no model. Add --judge-model.")
    named = plan.questions or plan.library
    library = library_in_use(plan.library) if named else rag.Library.starter()
    if not (papers := {paper.id: paper for paper in library}):
        raise InputError(f"The library {library.path} is empty. Fill it with `rag add` first.")

    # The writer's key is for the writer's server alone.
    judge_key = environment().get("RAG_JUDGE_KEY") or None
    judge_llm = load_llm(
        replace(settings, llm_model=plan.judge_model, llm_url=plan.judge_url, llm_key=judge_key)
    )
    judge = Judge(judge_llm, papers) if judge_llm else None
    if judge:
        judge.check_connection()

    def described(run: Run) -> Run:
        return replace(
            run,
            questions=plan.questions.name if plan.questions else "the starter set",
            library="the starter library" if library.is_starter else Path(library.path).name,
            llm=settings.llm_model,
        )

    ours = product(library, papers, settings.llm_model, plan.llm_url)
    run = described(run_questions("abstract-rag", ours, questions, papers, progress))
    yield run
    if plan.baseline and (llm := load_llm(settings)):
        from evals.baseline import stock

        progress("indexing for stock", 0, 1)
        embedder = store_of(library).embedder
        theirs = stock(papers, embedder, llm, settings.llm_window, plan.baseline_top_k)
        progress("indexing for stock", 1, 1)
        baseline = run_questions("stock", theirs, questions, papers, progress)
        run = replace(run, baseline=described(baseline))
        yield run
    if judge:
        run = judge.judged(run, progress)
        yield replace(run, baseline=run.baseline and judge.judged(run.baseline, progress))
