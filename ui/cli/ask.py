"""The commands that question a library: ask, search and check."""

import shutil
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import rag
from ui.cli.console import (
    AuthorOption,
    JsonOption,
    LibraryOption,
    VenueOption,
    YearOption,
    parse_years,
    show,
    show_json,
    tell,
)

if TYPE_CHECKING:
    from rag.interface import Library

_WIDEST = 100


def ask(
    question: Annotated[list[str], typer.Argument(help="The question.", show_default=False)],
    after: Annotated[
        list[str] | None,
        typer.Option("--after", help="An earlier question that this one follows. Repeatable."),
    ] = None,
    venue: VenueOption = None,
    year: YearOption = None,
    author: AuthorOption = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Answer a question, with citations."""
    from rag.answering.questions import checked_question
    from rag.collection import filters_for
    from rag.display import with_sources
    from rag.interface import ask_once

    text = checked_question(" ".join(question))
    opened = _open(library)
    answer = ask_once(
        text, after or (), opened, filters_for(opened, venue, parse_years(year), author)
    )
    if as_json:
        show_json(answer.to_dict())
    else:
        _show_wrapped(with_sources(answer))


def search(
    query: Annotated[list[str], typer.Argument(help="Words to look for.", show_default=False)],
    k: Annotated[int, typer.Option("-k", "--k", help="How many papers to show.")] = 10,
    venue: VenueOption = None,
    year: YearOption = None,
    author: AuthorOption = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the papers that best match a query."""
    from rag.display import reference

    hits = rag.search(
        " ".join(query),
        k,
        library=_open(library),
        venue=venue,
        year=parse_years(year),
        author=author,
    )
    if as_json:
        show_json([hit.to_dict() for hit in hits])
    elif not hits:
        tell("No paper matches. Try other words, or fewer filters.")
    else:
        for hit in hits:
            show(f"{hit.score:.2f}  {hit.paper.id}  {reference(hit.paper)}")


def check(
    file: Annotated[Path, typer.Argument(help="A text, Markdown or LaTeX file; - for stdin.")],
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the papers that support or contradict each sentence of a draft."""
    from rag.display import reference

    result = rag.check(_read_draft(file), library=_open(library))
    if as_json:
        show_json(result.to_dict())
        return
    for claim in result.claims:
        lines = [f"{claim.verdict.upper()}: {claim.text}"]
        lines += [f"  {claim.reason}"] if claim.reason else []
        lines += [f"  [{evidence.source}] “{evidence.quote}”" for evidence in claim.evidence]
        _show_wrapped("\n".join(lines) + "\n")
    for number, paper in enumerate(result.sources, 1):
        _show_wrapped(f"[{number}] {reference(paper)}")


def related_work(
    papers: Annotated[
        list[str] | None,
        typer.Argument(help="Ids or titles of papers. The shortlist, if none is given."),
    ] = None,
    latex: Annotated[bool, typer.Option("--latex", help="Write LaTeX, not Markdown.")] = False,
    bib: Annotated[Path | None, typer.Option(help="Save the matching .bib file here.")] = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Draft a related-work section from chosen papers."""
    opened = _open(library)
    chosen = papers or [id_ for id_, mark in opened.marks().items() if mark.state == "keep"]
    if bib and bib.exists():
        raise rag.InputError(f"{bib} exists already. Name a new file, or remove that one first.")
    draft = rag.related_work(chosen, library=opened)
    for notice in draft.answer.notices:
        tell(f"Note: {notice}")
    if bib:
        bib.write_text(draft.bibtex, encoding="utf-8")
    if as_json:
        show_json({"markdown": draft.markdown, "latex": draft.latex, "bibtex": draft.bibtex})
    else:
        show(draft.latex if latex else draft.markdown)


def _open(folder: Path | None) -> "Library":
    from rag.interface import library_in_use
    from rag.starter import STARTER_NOTICE

    library = library_in_use(folder)
    if library.is_starter:
        tell(STARTER_NOTICE)
    return library


def _read_draft(file: Path) -> str:
    from rag.readers.decoding import decode

    try:
        data = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
    except OSError as error:
        raise rag.InputError(f"Cannot read {file}: {error.strerror}. Check the path.") from error
    return decode(data)


def _show_wrapped(text: str) -> None:
    """Pipes get whole lines; a terminal gets them broken between words."""
    if sys.stdout.isatty():
        width = min(shutil.get_terminal_size().columns, _WIDEST)
        text = "\n".join(_wrap(line, width) for line in text.split("\n"))
    show(text)


def _wrap(line: str, width: int) -> str:
    indent = "    " if line.startswith((" ", "[")) else "  " if line.startswith("- ") else ""
    return textwrap.fill(line, width, subsequent_indent=indent, break_on_hyphens=False)
