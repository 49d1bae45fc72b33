"""`rag eval`: score the answers, the checker and retrieval, and time the product."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ui.cli.console import JsonOption, LibraryOption, progress_bar, show, show_json, tell

if TYPE_CHECKING:
    from evals.intervals import Estimate
    from evals.thresholds import Threshold

app = typer.Typer()

MinOption = Annotated[
    list[str] | None,
    typer.Option("--min", metavar="NAME=VALUE", help="Exit with 1 below this. Repeatable."),
]
MaxOption = Annotated[
    list[str] | None,
    typer.Option("--max", metavar="NAME=VALUE", help="Exit with 1 above this. Repeatable."),
]
SaveOption = Annotated[Path | None, typer.Option(help="Save the results to this file as JSON.")]
LimitOption = Annotated[int | None, typer.Option(min=1, help="Score only this many.")]


@app.callback(invoke_without_command=True)
def answers(
    context: typer.Context,
    questions: Annotated[
        Path | None, typer.Option(help="A JSON Lines question file, in place of the starter set.")
    ] = None,
    library: LibraryOption = None,
    kind: Annotated[
        list[str] | None, typer.Option(help="Only these kinds, such as fact,unstated.")
    ] = None,
    limit: LimitOption = None,
    llm_model: Annotated[
        str | None, typer.Option(help='The LLM that drafts answers; "" for none.')
    ] = None,
    llm_url: Annotated[str | None, typer.Option(help="Its OpenAI-compatible server.")] = None,
    baseline: Annotated[
        bool, typer.Option("--baseline", help="Also run llama-index's CitationQueryEngine.")
    ] = False,
    baseline_top_k: Annotated[int, typer.Option(min=1, help="Papers that it retrieves.")] = 2,
    judge_model: Annotated[
        str | None, typer.Option(help="An LLM that judges each citation.")
    ] = None,
    judge_url: Annotated[str | None, typer.Option(help="The judge's server.")] = None,
    minimum: MinOption = None,
    maximum: MaxOption = None,
    as_json: JsonOption = False,
    save: SaveOption = None,
    html: Annotated[Path | None, typer.Option(help="Write an HTML report to this file.")] = None,
) -> None:
    """Score answers against gold papers and facts. By itself: the starter questions."""
    if context.invoked_subcommand:
        _refuse_options_before(context)
        return
    from evals import files, report
    from evals.evaluation import Plan, evaluate
    from evals.html_report import as_html
    from evals.measures import MEASURES, measure
    from evals.thresholds import parse_thresholds

    thresholds = parse_thresholds(minimum, maximum, [each.name for each in MEASURES])
    files.check_writable(save, html)
    plan = Plan(
        questions=questions,
        library=library,
        kinds=_listed(kind),
        limit=limit,
        llm_model=llm_model,
        llm_url=llm_url,
        baseline=baseline,
        baseline_top_k=baseline_top_k,
        judge_model=judge_model,
        judge_url=judge_url,
    )
    with progress_bar() as progress:
        for run in evaluate(plan, progress):
            _save(save, report.as_json(run))
            if html:
                files.save(html, as_html(run))
    _print(as_json, report.as_json(run), report.as_text(run))
    _enforce(thresholds, measure(run.results))


@app.command()
def compare(
    before: Annotated[Path, typer.Argument(help="A run saved with --save.")],
    after: Annotated[Path, typer.Argument(help="Another, on the same questions.")],
    as_json: JsonOption = False,
) -> None:
    """Compare two saved runs, question by question."""
    from evals.comparison import compare_runs
    from evals.results import load_run

    comparison = compare_runs(load_run(before), load_run(after))
    _print(as_json, asdict(comparison), str(comparison))


@app.command()
def checker(
    claims: Annotated[Path, typer.Argument(help="Labelled claims, or a SciFact claims file.")],
    corpus: Annotated[Path, typer.Argument(help="The file of abstracts that they are about.")],
    limit: LimitOption = None,
    minimum: MinOption = None,
    maximum: MaxOption = None,
    as_json: JsonOption = False,
    save: SaveOption = None,
) -> None:
    """Score the checker on labelled claims."""
    from evals.checking import MEASURE_NAMES, score_checker
    from evals.files import check_writable
    from evals.thresholds import parse_thresholds

    thresholds = parse_thresholds(minimum, maximum, MEASURE_NAMES)
    check_writable(save)
    with progress_bar() as progress:
        scores = score_checker(claims, corpus, limit, progress)
    _save(save, asdict(scores))
    _print(as_json, asdict(scores), str(scores))
    _enforce(thresholds, scores.measures)


@app.command()
def retrieval(
    folder: Annotated[Path, typer.Argument(help="A data set in BEIR's layout.")],
    split: Annotated[str, typer.Option(help="The file under qrels/.")] = "test",
    mode: Annotated[
        list[str] | None, typer.Option(help="Only these of keyword,vector,fused,reranked.")
    ] = None,
    library: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the index here, and reuse it.")
    ] = None,
    limit: LimitOption = None,
    minimum: MinOption = None,
    maximum: MaxOption = None,
    as_json: JsonOption = False,
    save: SaveOption = None,
) -> None:
    """Score search on a BEIR data set."""
    from evals.files import check_writable
    from evals.retrieval import MEASURE_NAMES, score_retrieval
    from evals.thresholds import parse_thresholds

    thresholds = parse_thresholds(minimum, maximum, MEASURE_NAMES)
    check_writable(save)
    with progress_bar() as progress:
        scores = score_retrieval(
            folder,
            split=split,
            modes=_listed(mode),
            library_path=library,
            limit=limit,
            progress=progress,
        )
    _save(save, asdict(scores))
    _print(as_json, asdict(scores), str(scores))
    _enforce(thresholds, scores.measures)


@app.command()
def benchmark(
    corpus: Annotated[Path, typer.Argument(help="A file of abstracts.")],
    large: Annotated[
        Path | None, typer.Option(help="A larger file, on which the product is timed again.")
    ] = None,
    questions: Annotated[
        Path | None, typer.Option(help="A question file, in place of questions made from titles.")
    ] = None,
    stock: Annotated[bool, typer.Option(help="Time the stock pipeline too.")] = True,
    stock_env: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Its virtual environment; made if missing.")
    ] = None,
    keep: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep DIR/library and DIR/large.")
    ] = None,
    repeats: Annotated[int, typer.Option(min=1, help="Cold starts to time.")] = 5,
    as_json: JsonOption = False,
    save: SaveOption = None,
) -> None:
    """Time the product beside the stock llama-index pipeline."""
    from evals.benchmark.steps import Workload, run_benchmark
    from evals.benchmark.stock_environment import default_folder
    from evals.files import check_writable

    check_writable(save)
    workload = Workload(
        corpus=corpus,
        large=large,
        questions=questions,
        stock_environment=(stock_env or default_folder()) if stock else None,
        keep=keep,
        repeats=repeats,
    )
    with progress_bar() as progress:
        for figures in run_benchmark(workload, progress):
            _save(save, figures.to_dict())
    _print(as_json, figures.to_dict(), str(figures))
    _fail_on(figures.errors)


def _listed(values: list[str] | None) -> tuple[str, ...]:
    """An option that may be repeated, or hold several values between commas."""
    return tuple(item.strip() for value in values or () for item in value.split(","))


def _refuse_options_before(context: typer.Context) -> None:
    """They would be ignored, and an ignored --min is a check that cannot fail."""
    from rag.errors import InputError

    for option in context.command.params:
        if context.params.get(option.name or "") not in (option.default, ()):
            raise InputError(
                f"{option.opts[0]} stands before `{context.invoked_subcommand}`. Put it after."
            )


def _save(path: Path | None, data: dict[str, Any]) -> None:
    from evals import files

    if path:
        files.save(path, json.dumps(data, indent=1))


def _print(as_json: bool, data: dict[str, Any], text: str) -> None:
    if as_json:
        show_json(data)
    else:
        show(text)


def _enforce(thresholds: "Sequence[Threshold]", measures: "Mapping[str, Estimate]") -> None:
    _fail_on([breach for each in thresholds if (breach := each.breach(measures))])


def _fail_on(problems: Sequence[str]) -> None:
    if problems:
        tell("\n".join(problems))
        raise typer.Exit(1)
