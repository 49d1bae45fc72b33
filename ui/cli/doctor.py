"""`rag doctor`: tries the library, the models and the LLM, and says how to mend what fails."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import typer

from rag.errors import RagError
from rag.settings import DEFAULT_EMBEDDER, Settings, data_folder
from ui.cli.console import JsonOption, LibraryOption, show, show_json

if TYPE_CHECKING:
    from rag.models.card import Task

State = Literal["ok", "note", "problem"]
Result = tuple[State, str]

_TRIAL = "The model halves the training time."
_GREETING_TOKENS = 256


@dataclass(frozen=True)
class Finding:
    part: str
    state: State
    detail: str


def doctor(library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """Check the library, the models and the LLM. Downloads nothing; exits 1 on a problem."""
    findings = []
    for finding in _examine(library):
        findings.append(finding)
        if not as_json:
            show(f"{finding.state:<8} {finding.part:<11} {finding.detail}")
    healthy = all(finding.state != "problem" for finding in findings)
    if as_json:
        show_json({"ok": healthy, "checks": [asdict(finding) for finding in findings]})
    if not healthy:
        raise typer.Exit(1)


def _examine(library: Path | None) -> Iterator[Finding]:
    try:
        settings = Settings.load(library=library)
    except RagError as error:
        yield Finding("settings", "problem", str(error))
        return
    embedder = settings.embedder or DEFAULT_EMBEDDER
    try:
        embedder, results = _library(settings, embedder)
    except RagError as error:
        results = [("problem", str(error))]
    yield from (Finding("library", *result) for result in results)
    models: dict[Task, str] = {
        "embedder": embedder,
        "reranker": settings.reranker,
        "reader": settings.reader,
        "entailment": settings.entailment,
    }
    for task, name in models.items():
        yield _tried(task, partial(_model, task, name, settings))
    yield _tried("llm", partial(_llm, settings))


def _tried(part: str, trial: Callable[[], Result]) -> Finding:
    try:
        return Finding(part, *trial())
    except RagError as error:
        return Finding(part, "problem", str(error))


def _library(settings: Settings, embedder: str) -> tuple[str, list[Result]]:
    """The embedder that the library was built with, and the library's state."""
    from rag.answering.compose import papers_phrase
    from rag.collection import Library, store_of

    folder = settings.library or data_folder() / "library"
    empty: Result = ("note", f"{folder} has no papers. Add some with `rag add FILE`.")
    if not settings.library:
        empty = ("note", f"{empty[1]} Until then the starter corpus answers.")
    if not folder.exists() and not settings.chroma_url:
        missing: Result = (
            "problem",
            f"{folder} does not exist. Check the path, or `rag add` to it.",
        )
        return embedder, [missing if settings.library else empty]
    with Library(folder) as library:
        store = store_of(library)
        problems: list[Result] = [("problem", problem) for problem in store.problems()]
        sound: Result = ("ok", f"{papers_phrase(len(store))} in {store.folder}")
        return store.embedder_name, problems or [sound if len(store) else empty]


def _model(task: "Task", name: str, settings: Settings) -> Result:
    from rag.models.cache import cached_folder
    from rag.models.embedder import load_embedder
    from rag.models.entailment import load_entailment
    from rag.models.reader import load_reader
    from rag.models.reranker import load_reranker

    served = task == "embedder" and settings.embedder_url
    if not served and not cached_folder(name, task, settings):
        return "note", f"{name} is not downloaded yet. Its first use needs the network."
    trials: dict[str, Callable[[], object]] = {
        "embedder": lambda: load_embedder(name, settings).embed_queries([_TRIAL]),
        "reranker": lambda: load_reranker(settings).score("training time", [_TRIAL]),
        "reader": lambda: load_reader(settings).read([("What is halved?", _TRIAL)]),
        "entailment": lambda: load_entailment(settings).probabilities([(_TRIAL, _TRIAL)]),
    }
    trials[task]()
    return "ok", name


def _llm(settings: Settings) -> Result:
    from rag.answering.drafting.prompts import greeting
    from rag.models.llm import load_llm

    if llm := load_llm(settings):
        llm.complete(greeting(), _GREETING_TOKENS)
        return "ok", f"{llm.model} answers at {llm.url}, with prompts fitted to {llm.window} tokens"
    if settings.llm_url or settings.llm_key:
        return "note", "An LLM's address or key is set, but it is unused until RAG_LLM_MODEL is."
    return "ok", "none is set, so answers are quotations"
