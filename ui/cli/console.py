"""What every command shares: options, results on stdout, progress on stderr."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from rag.errors import InputError

LibraryOption = Annotated[
    Path | None,
    typer.Option("--library", metavar="DIR", help="The library's folder.", show_default=False),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
VenueOption = Annotated[str | None, typer.Option("--venue", help="Only papers of this venue.")]
YearOption = Annotated[
    str | None, typer.Option("--year", help="Only this year (2024) or range (2022-2024).")
]
AuthorOption = Annotated[str | None, typer.Option("--author", help="Only papers by this author.")]

# Control characters in an abstract or a model's reply could drive the terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def show(text: str) -> None:
    print(inert(text), flush=True)


def tell(text: str) -> None:
    print(inert(text), file=sys.stderr, flush=True)


def show_json(data: Any) -> None:
    print(json.dumps(data, indent=2), flush=True)


def parse_years(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"\s*(\d{4})\s*(?:[-–:]\s*(\d{4})\s*)?", text)
    if not match:
        raise InputError(f"--year is {text!r}. Give a year (2024) or a range (2022-2024).")
    return int(match[1]), int(match[2] or match[1])


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Gives `report(stage, done, total)`, which draws one bar a stage."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TaskID

    bars: dict[str, TaskID] = {}
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    progress = Progress(
        *columns, console=Console(stderr=True), refresh_per_second=4, redirect_stdout=False
    )

    def report(stage: str, done: int, total: int) -> None:
        if stage not in bars:
            progress.start()
            bars[stage] = progress.add_task(stage.capitalize())
        progress.update(bars[stage], completed=done, total=total or None)

    try:
        yield report
    finally:
        if bars:
            progress.stop()
