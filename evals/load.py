"""The chat under load: many clients ask at once while an import runs.

    python -m evals.load LIBRARY FILE_TO_IMPORT [--clients 20] [--questions 200]

It starts `rag` on a copy of LIBRARY, and exits with 1 unless every client gets its own answers,
without an error, while the import runs, and the import then finishes.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer
from gradio_client import Client, handle_file

import rag

_RAG = [sys.executable, "-c", "from ui.cli.app import main; main()"]
_PATIENCE = 3600


@dataclass(frozen=True)
class Outcome:
    seconds: float
    error: str = ""
    misdelivered: bool = False
    cites_its_paper: bool = False


@contextmanager
def chat_process(library: Path, folder: Path) -> Iterator[str]:
    """Runs `rag` with its conversations and its log in `folder`, and gives its URL."""
    log = folder / "chat.log"
    command = [*_RAG, "--library", str(library), "--port", "0", "--no-browser"]
    variables = {**os.environ, "XDG_DATA_HOME": str(folder), "RAG_USERS": "", "RAG_CHROMA_URL": ""}
    with log.open("w") as errors, subprocess.Popen(command, stderr=errors, env=variables) as chat:
        try:
            while not (found := re.search(r"The chat is at (\S+) ", log.read_text())):
                if chat.poll() is not None:
                    raise rag.InputError(f"The chat did not start: {log.read_text().strip()}")
                time.sleep(0.2)
            yield found[1]
        finally:
            chat.terminate()


def page_event(client: Any, name: str, *inputs: object) -> list[Any]:
    """Call one of the page's own handlers, which `gradio_client` hides."""
    [number] = [d["id"] for d in client.config["dependencies"] if d["api_name"] == name]
    client.endpoints[number].is_valid = True
    outputs = client.predict(*inputs, fn_index=number)
    return list(outputs) if isinstance(outputs, tuple) else [outputs]


def judge(question: str, paper: rag.Paper, answer: dict[str, Any], seconds: float) -> Outcome:
    return Outcome(
        seconds,
        misdelivered=answer["question"] != question,
        cites_its_paper=any(source["id"] == paper.id for source in answer["sources"]),
    )


def ask_at_once(clients: Sequence[Any], papers: Sequence[rag.Paper]) -> list[Outcome]:
    """No two questions are alike, so an answer shows whose it is."""

    def ask(number: int) -> Outcome:
        question = f"What does the paper {papers[number].title} propose?"
        started = time.monotonic()
        try:
            job = clients[number % len(clients)].submit(question, api_name="/ask")
            answer = job.result(_PATIENCE)
        except Exception as error:
            return Outcome(time.monotonic() - started, error=repr(error))
        return judge(question, papers[number], answer, time.monotonic() - started)

    with ThreadPoolExecutor(len(papers)) as pool:
        return list(pool.map(ask, range(len(papers))))


def run(
    library: Path, to_import: Path, clients: int, questions: int, timeout: float
) -> dict[str, Any]:
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(library, Path(scratch, "library"))
        with rag.Library(copy) as opened:
            size, titled = len(opened), list({paper.title: paper for paper in opened}.values())
        if len(titled) < questions:
            raise rag.InputError(f"The library has {len(titled)} titles. Ask fewer questions.")
        papers = titled[:: len(titled) // questions][:questions]

        with chat_process(copy, Path(scratch)) as url:
            # There is no TLS here. Left on, each call would read the root certificates anew, and
            # hundreds of threads doing so starve a server on the same machine.
            options = {"ssl_verify": False, "httpx_kwargs": {"timeout": timeout}}
            owner, *askers = (
                Client(url, verbose=False, analytics_enabled=False, **options)
                for _ in range(clients + 1)
            )

            def import_report() -> str:
                return str(page_event(owner, "_report")[0])

            page_event(owner, "_add", [handle_file(to_import)])
            importing_at_start = "data-busy" in import_report()
            outcomes = ask_at_once(askers, papers)
            importing_at_end = "data-busy" in import_report()
            while "data-busy" in (report := import_report()):
                time.sleep(0.5)
            for client in (owner, *askers):
                client.close()
        with rag.Library(copy) as opened:
            imported = len(opened) - size
        log = Path(scratch, "chat.log").read_text()

    seconds = [outcome.seconds for outcome in outcomes]
    return {
        "papers": size,
        "clients": clients,
        "questions": questions,
        "errors": dict(Counter(outcome.error for outcome in outcomes if outcome.error)),
        "tracebacks_in_log": log.count("Traceback"),
        "misdelivered": sum(outcome.misdelivered for outcome in outcomes),
        "cite_their_paper": sum(outcome.cites_its_paper for outcome in outcomes),
        "importing_at_start": importing_at_start,
        "importing_at_end": importing_at_end,
        "imported": 0 if 'class="failure"' in report else imported,
        "median_wait_seconds": round(statistics.median(seconds), 1),
        "longest_wait_seconds": round(max(seconds), 1),
    }


def passed(figures: dict[str, Any]) -> bool:
    faults = figures["errors"] or figures["misdelivered"] or figures["tracebacks_in_log"]
    return bool(not faults and figures["importing_at_start"] and figures["imported"])


def main(
    library: Annotated[Path, typer.Argument(exists=True, file_okay=False)],
    to_import: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    clients: Annotated[int, typer.Option(min=1)] = 20,
    questions: Annotated[int, typer.Option(min=1)] = 200,
    timeout: Annotated[float, typer.Option(help="Seconds a client waits for a sign of life.")] = 60,
) -> None:
    """Ask a copy of LIBRARY many questions at once while it imports TO_IMPORT."""
    try:
        figures = run(library, to_import, clients, questions, timeout)
    except rag.RagError as error:
        sys.exit(f"Error: {error}")
    print(json.dumps(figures, indent=2))
    raise typer.Exit(0 if passed(figures) else 1)


if __name__ == "__main__":
    typer.run(main)
