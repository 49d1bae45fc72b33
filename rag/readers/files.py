"""Open a file, tell its format from its content, and read its papers."""

import gzip
import re
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from rag.errors import InputError
from rag.paper import Paper
from rag.readers import limits, printouts
from rag.readers.bibtex import is_bibtex, read_bibtex
from rag.readers.decoding import decode
from rag.readers.json_records import is_json, read_json
from rag.readers.lists import read_list
from rag.readers.markup import is_markup, read_markup
from rag.readers.pdf import read_pdf
from rag.readers.records import NO_ABSTRACT, Records, Skipped, to_paper
from rag.readers.tables import delimiter_of, read_delimited, read_workbook
from rag.readers.tagged import dialect_of, read_tagged

_NAMEABLE = ("title", "abstract", "authors", "venue", "year", "url", "doi", "arxiv_id")
_FENCED = re.compile(r"\s*```\w*\n")
_HEAD = 100_000  # characters that the format is told from


def files_in(source: str | Path) -> list[Path]:
    """The file itself, or all the files under a folder that are not hidden, in order of name."""
    path = Path(source).expanduser()
    try:
        if not str(source) or not path.exists():
            raise InputError(f"There is no file or folder {str(source)!r}. Check the path.")
        if not path.is_dir():
            return [path]
        files = sorted(
            file
            for file in path.rglob("*")
            if not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
            and file.is_file()
        )
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check the path.") from error
    if not files:
        raise InputError(f"The folder {path} holds no files. Name one that has abstracts in it.")
    return files


def read(
    source: str | Path, *, columns: Mapping[str, str] | None = None
) -> Iterator[Paper | Skipped]:
    """One file's papers, and what it holds that gives none.

    `columns` names the column or key of a field: `{"abstract": "Body"}`.
    """
    path, columns = Path(source).expanduser(), columns or {}
    if unknown := [field for field in columns if field not in _NAMEABLE]:
        raise InputError(f"A paper has no field {unknown[0]!r}. Use {', '.join(_NAMEABLE)}.")
    held: list[Skipped] = []  # until a paper shows that the file is worth reporting on
    found = False
    try:
        for record in _records(path, columns):
            item = record if isinstance(record, Skipped) else to_paper(record, columns)
            if isinstance(item, Skipped):
                held.append(Skipped(f"{path.name}, {item.place}", item.reason))
            else:
                found = True
                yield from held
                held.clear()
                yield item
    except InputError as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    if not found:
        raise InputError(f"{path} has no abstracts{_why_none(held)}")
    yield from held


def _why_none(skipped: list[Skipped]) -> str:
    if faults := [item for item in skipped if not item.reason.startswith(NO_ABSTRACT)]:
        return f" that can be read ({faults[0]}). Correct the file or export it again."
    count = f" in its {len(skipped):,} records" if len(skipped) > 1 else ""
    return f"{count}. Export it again with abstracts, or name the field that holds them."


def _records(path: Path, columns: Mapping[str, str]) -> Records:
    data = _load(path)
    if data.lstrip()[:5] == b"%PDF-":
        return read_pdf(data)
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data, columns)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("it is an old or locked Office file. Save it as xlsx, CSV or text.")
    text = decode(data)
    if fenced := _FENCED.match(text):  # as copied from a chat or a README
        text = "\n" + text[fenced.end() :].rstrip().removesuffix("```")
    head = text[:_HEAD]
    if head.startswith("{\\rtf"):
        raise InputError("it is rich text (RTF). Save it as plain text.")
    if is_json(head):
        return read_json(text, columns)
    if is_markup(head):
        return read_markup(text)
    if dialect := dialect_of(head):
        return read_tagged(text, dialect)
    if printouts.is_pubmed_printout(head):
        return printouts.read_pubmed_printout(text)
    if printouts.is_scopus_printout(head):
        return printouts.read_scopus_printout(text)
    delimiter = delimiter_of(head, columns)
    if is_bibtex(head) and not (delimiter and head.lstrip()[0] not in "@%"):
        return read_bibtex(text)
    return read_delimited(text, delimiter, columns) if delimiter else read_list(text)


def _load(path: Path) -> bytes:
    try:
        limits.check_size(path.stat().st_size)
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            pieces, size = [], 0
            while piece := stream.read(1 << 22):
                size += len(piece)
                limits.check_size(size)
                pieces.append(piece)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError("its gzip data is damaged or cut short. Fetch it again.") from error
    except OSError as error:
        raise InputError(f"{error.strerror}. Check the path and its permissions.") from error
    return b"".join(pieces)
