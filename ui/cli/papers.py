"""The commands that keep a library: add, remove, list, export and reindex."""

import re
import secrets
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rag.errors import InputError
from rag.paper import Paper
from ui.cli.console import (
    AuthorOption,
    JsonOption,
    LibraryOption,
    VenueOption,
    YearOption,
    parse_years,
    progress_bar,
    show,
    show_json,
    tell,
)

if TYPE_CHECKING:
    from rag.interface import Library
    from rag.library.report import AddReport

_SKIPS_SHOWN = 20
_LONG_IMPORT = 500  # papers to embed


class ExportFormat(StrEnum):
    bibtex = "bibtex"
    ris = "ris"
    csv = "csv"
    jsonl = "jsonl"


_FORMAT_OF_SUFFIX = {".bib": ExportFormat.bibtex} | {f".{kind}": kind for kind in ExportFormat}


def _column(what: str) -> object:
    return typer.Option(metavar="NAME", help=f"The column of {what}.", rich_help_panel="Tables")


def add(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            help="Files, folders or http(s) URLs. With none, finishes a stopped import."
        ),
    ] = None,
    library: LibraryOption = None,
    abstract_column: Annotated[str | None, _column("abstracts")] = None,
    title_column: Annotated[str | None, _column("titles")] = None,
    authors_column: Annotated[str | None, _column("authors")] = None,
    venue_column: Annotated[str | None, _column("venues")] = None,
    year_column: Annotated[str | None, _column("years or dates")] = None,
    url_column: Annotated[str | None, _column("links")] = None,
    doi_column: Annotated[str | None, _column("DOIs")] = None,
    as_json: JsonOption = False,
) -> None:
    """Add papers to the library."""
    from rag.interface import Library, store_of

    named = {
        "abstract": abstract_column,
        "title": title_column,
        "authors": authors_column,
        "venue": venue_column,
        "year": year_column,
        "url": url_column,
        "doi": doi_column,
    }
    columns = {field: name for field, name in named.items() if name}
    with closing(Library(library)) as opened:
        if not (sources or len(opened) or store_of(opened).unread_files()):
            raise InputError("The library is empty. Name a file to add: `rag add papers.bib`.")
        with _downloaded(sources or [], opened.path) as files, progress_bar() as bar:
            report = opened.add(*files, columns=columns or None, progress=_with_notice(bar))
        total = len(opened)
    if as_json:
        show_json({**report.to_dict(), "papers": total})
    else:
        _tell_skipped(report)
        show(f"{report} The library has {_papers(total)}.")
    if sources and not (report.added or report.updated or report.unchanged or report.merged):
        raise InputError("No paper could be read. Give files that hold abstracts.")


def remove(
    targets: Annotated[
        list[str],
        typer.Argument(help="Ids, titles, or the files, folders or URLs that papers came from."),
    ],
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove papers from the library. A file takes only the papers that no other file gave."""
    with closing(_existing(library)) as opened:
        folders = {url: str(_download_folder(opened.path, url)) for url in filter(_is_url, targets)}
        try:
            removed = opened.remove(*(folders.get(name, name) for name in targets))
        except InputError as error:
            message = str(error)
            for url, folder in folders.items():
                message = message.replace(repr(folder), repr(url))
            raise InputError(message) from error
        total = len(opened)
    if as_json:
        show_json({"removed": [paper.to_dict() for paper in removed], "papers": total})
        return
    if not removed:
        tell("Other files gave the same papers, so they stay.")
    show(f"Removed {_papers(len(removed))}. The library has {_papers(total)}.")


def list_papers(
    library: LibraryOption = None,
    venue: VenueOption = None,
    year: YearOption = None,
    author: AuthorOption = None,
    limit: Annotated[int | None, typer.Option(min=1, help="List at most this many.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the library's papers, in the order they were added."""
    papers, total = _chosen(library, venue, year, author, limit)
    if as_json:
        show_json([paper.to_dict() for paper in papers])
        return
    if papers:
        show("\n".join(map(_line, papers)))
    tell(f"{_papers(total)}." if len(papers) == total else f"{len(papers):,} of {_papers(total)}.")


def export(
    library: LibraryOption = None,
    format: Annotated[
        ExportFormat | None,
        typer.Option(case_sensitive=False, help="By default, that of --output's name, or BibTeX."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.")
    ] = None,
    venue: VenueOption = None,
    year: YearOption = None,
    author: AuthorOption = None,
) -> None:
    """Write the library's papers as BibTeX, RIS, CSV or JSON Lines."""
    from rag.interface import library_in_use, store_of

    suffix = output.suffix.lower() if output else ""
    chosen = format or _FORMAT_OF_SUFFIX.get(suffix or ".bib")
    if not chosen:
        raise InputError(
            f"Cannot export as {suffix}. Name a .bib, .ris, .csv or .jsonl file, or give --format."
        )
    papers, _ = _chosen(library, venue, year, author)
    if not papers:
        raise InputError("There is no paper to export. Loosen the filters, or `rag add` some.")
    opened = library_in_use(library)
    text = opened.export(chosen.value, papers)
    if output:
        if store_of(opened).has_papers_from(output) and output.is_file():
            raise InputError(
                f"Papers were added from {output}, and an export would replace it. "
                "Choose another --output."
            )
        try:
            _write_whole(output, text.encode())
        except OSError as error:
            raise InputError(
                f"Cannot write {output} ({error.strerror}). Choose another --output."
            ) from error
        tell(f"Wrote {_papers(len(papers))} to {output}.")
    elif sys.stdout.isatty():
        show(text.replace("\r\n", "\n").rstrip("\n"))
    else:
        sys.stdout.buffer.write(text.encode())  # UTF-8 and its own line ends, whatever the locale
        sys.stdout.buffer.flush()


def reindex(
    embedder: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Embed every paper again, with this model."),
    ] = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rebuild the library's indexes, or move it to another embedder."""
    from rag.interface import store_of

    # Opened with its own embedder, since RAG_EMBEDDER may already name the new one.
    with closing(_existing(library, embedder="" if embedder else None)) as opened:
        with progress_bar() as bar:
            opened.reindex(embedder, _with_notice(bar))
        total, name = len(opened), store_of(opened).embedder_name
    if as_json:
        show_json({"papers": total, "embedder": name})
    else:
        show(f"Indexed {_papers(total)} with {name}.")


def _write_whole(file: Path, content: bytes) -> None:
    """A write that fails leaves the old file as it was."""
    if file.exists() and not file.is_file():  # a pipe or a device
        file.write_bytes(content)
        return
    file = file.resolve()
    draft = file.with_name(f".rag-export-{secrets.token_hex(4)}")
    try:
        draft.touch()
        if file.exists():
            shutil.copymode(file, draft)
        draft.write_bytes(content)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _existing(folder: Path | None, embedder: str | None = None) -> "Library":
    from rag.interface import Library

    opened = Library(folder, embedder=embedder)
    if not len(opened):
        opened.close()
        raise InputError(f"The library in {opened.path} is empty. Add papers with `rag add`.")
    return opened


def _chosen(
    folder: Path | None,
    venue: str | None,
    year: str | None,
    author: str | None,
    limit: int | None = None,
) -> tuple[list[Paper], int]:
    """The first papers that pass the filters, and how many do."""
    from rag.collection import filters_for
    from rag.interface import library_in_use, store_of
    from rag.starter import STARTER_NOTICE

    years = parse_years(year)
    library = library_in_use(folder)
    filters = filters_for(library, venue, years, author)
    if library.is_starter:
        tell(STARTER_NOTICE)
    ids = store_of(library).select(filters)
    return store_of(library).get(ids[:limit]), len(ids)


@contextmanager
def _downloaded(sources: list[str], library_folder: Path) -> Iterator[list[str | Path]]:
    """The sources, with each URL as a file that lasts until the import ends."""
    from rag.readers import download

    folders = {name: _download_folder(library_folder, name) for name in sources if _is_url(name)}
    try:
        files = {}
        for url, folder in folders.items():
            tell(f"Downloading {re.sub('//[^/]*@', '//', url)}")  # without any password
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(
                    f"Cannot write {folder} ({error.strerror}). Free some space."
                ) from error
            files[url] = download(url, folder)
        yield [files.get(name, name) for name in sources]
    finally:
        for folder in folders.values():
            shutil.rmtree(folder, ignore_errors=True)


def _download_folder(library_folder: Path, url: str) -> Path:
    """The same each time, so that adding a URL again is an edit, and removing it works."""
    name = blake2b(url.encode(errors="replace"), digest_size=6).hexdigest()
    return library_folder / "downloads" / name


def _is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def _with_notice(bar: Callable[[str, int, int], None]) -> Callable[[str, int, int], None]:
    told = False

    def report(stage: str, done: int, total: int) -> None:
        nonlocal told
        if stage == "embedding" and total >= _LONG_IMPORT and not told:
            told = True
            tell(
                "The papers can be searched by keyword now, and by meaning as their vectors are "
                "made. If this is stopped, `rag add` carries on from there."
            )
        bar(stage, done, total)

    return report


def _tell_skipped(report: "AddReport") -> None:
    for entry in report.skipped[:_SKIPS_SHOWN]:
        tell(f"Skipped {entry.place}: {entry.reason}")
    if (more := len(report.skipped) - _SKIPS_SHOWN) > 0:
        tell(f"Skipped {more:,} more; --json lists them all.")


def _line(paper: Paper) -> str:
    where = " ".join(str(part) for part in (paper.venue, paper.year) if part)
    label = " [label from its abstract]" if paper.title_derived else ""
    return " ".join(paper.id.split()) + f"  {paper.title}{label}" + (f" ({where})" if where else "")


def _papers(count: int) -> str:
    return f"{count:,} paper{'' if count == 1 else 's'}"
