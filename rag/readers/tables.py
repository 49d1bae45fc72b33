"""Tables: CSV, TSV, Markdown tables and xlsx workbooks, with the header wherever it stands."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from rag.errors import InputError
from rag.readers import limits
from rag.readers.fields import field_named, plain_name
from rag.readers.records import Record, Records, Skipped

Row = tuple[str, Sequence[str] | None]  # its place, and its cells unless they cannot be read

_HEADER_WITHIN = 50  # rows
_DELIMITERS = "\t,;|"
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@])")


def delimiter_of(head: str, columns: Mapping[str, str]) -> str | None:
    """The character between cells, if the text is a table."""
    lines = [line for line in head.split("\n") if line.strip()][:_HEADER_WITHIN]
    after_prose = False
    for line in lines:
        scores = {mark: _header_score(_cells(line, mark), columns) for mark in _DELIMITERS}
        best = max(scores, key=scores.__getitem__)
        if scores[best] > 2 * after_prose and len(_cells(line, best)) > 1:
            return best
        after_prose = after_prose or len(line) > 300  # from here on, only a plain header counts
    if len(lines) > 1 and _abstract_in([lines[0].strip('" ')], columns) and ":" not in lines[0]:
        return "\t" if "\n\n" not in head.strip() and len(lines[1]) > 130 else None
    for mark in _DELIMITERS:  # a table whose columns have names that we do not know
        rows = [_cells(line, mark) for line in lines[:6]]
        even = len(rows) > 1 and len(rows[0]) > 1 and len({len(row) for row in rows}) == 1
        if even and all(len(cell) < 40 and cell[:1] != " " for cell in rows[0]):
            return mark
    return None


def read_delimited(text: str, delimiter: str, columns: Mapping[str, str]) -> Records:
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    yield from _records(_rows(text, delimiter), columns)


def read_workbook(data: bytes, columns: Mapping[str, str]) -> Records:
    sheets = _sheets(data)
    usable = [rows for rows in sheets.values() if _has_abstracts(rows, columns)]
    for name, rows in sheets.items():
        if rows and usable and rows not in usable:
            yield Skipped(f"sheet {name}", "no column of abstracts")
        elif rows:
            yield from _records(rows, columns)


def _sheets(data: bytes) -> dict[str, list[Row]]:
    from openpyxl import load_workbook

    sheets: dict[str, list[Row]] = {}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which we do not read
            limits.check_size(sum(member.file_size for member in archive.infolist()))
            if "xl/workbook.xml" not in archive.namelist():
                raise InputError(
                    "it is an archive or a document, not an xlsx workbook. "
                    "Unpack it, or save it as text."
                )
            for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # often stated wrongly
                sheets[sheet.title] = [
                    (f"sheet {sheet.title}, row {number}", [_text(cell) for cell in cells])
                    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1)
                    if any(cells)
                ]
    except InputError:
        raise
    except Exception as error:  # openpyxl raises many kinds on a damaged file
        raise InputError("the workbook is damaged. Save it again, as xlsx or CSV.") from error
    return sheets


def _text(cell: object) -> str:
    return "" if cell is None else str(cell).replace("_x000D_", "")


def _has_abstracts(rows: list[Row], columns: Mapping[str, str]) -> bool:
    return any(_abstract_in(cells or (), columns) for _, cells in rows[:_HEADER_WITHIN])


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=False), [])
    except csv.Error:
        return line.split(delimiter)


def _abstract_in(cells: Iterable[str], columns: Mapping[str, str]) -> bool:
    short = [cell for cell in cells if len(cell) < 200]
    if "abstract" in columns:
        return plain_name(columns["abstract"]) in map(plain_name, short)
    return any(field_named(cell) in ("abstract", "prose") for cell in short)


def _header_score(cells: Sequence[str], columns: Mapping[str, str]) -> int:
    """How many cells name a field; 0 for a row that is no header."""
    named = {plain_name(column) for column in columns.values()}
    known = sum(
        bool(field_named(cell)) or plain_name(cell) in named for cell in cells if len(cell) < 200
    )
    wordy = sum(len(cell.split()) > 3 for cell in cells)
    if wordy > known + len(cells) // 4 or (wordy and known < 2 and cells[-1][:1] == " "):
        return 0
    titled = any(plain_name(cell[:50]) == "title" for cell in cells)
    return known if known > 1 or titled or _abstract_in(cells, columns) else 0


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    lines = text.split("\n")
    # Web of Science and Markdown quote nothing, so a quotation mark there is part of the text.
    unquoted = text[:9].lstrip().startswith("PT\t") or (
        delimiter == "|" and "--|" in text.replace(" ", "")
    )
    at, width = 0, 0
    while at < len(lines):
        place, line = f"line {at + 1}", lines[at]
        cells: list[str] | None
        if unquoted:
            cells = re.split(rf"(?<!\\){re.escape(delimiter)}", line)
            at += 1
        else:
            rest = (lines[index] + "\n" for index in range(at, len(lines)))
            reader = csv.reader(
                rest, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"
            )
            try:
                cells = next(reader, [])
                at += reader.line_num
            except csv.Error:  # a stray quotation mark must not swallow the rows after it
                tries = (
                    line.split(delimiter) if delimiter == "\t" else [],
                    _cells(line, delimiter),
                )
                whole = line.count('"') % 2 == 0 or delimiter == "\t"
                cells = next((row for row in tries if whole and len(row) == width), None)
                at += 1
        if cells is None or any(cell.strip(" -:") for cell in cells):
            width = max(width, len(cells or ())) if at <= _HEADER_WITHIN else width
            yield place, cells


def _records(table: Iterable[Row], columns: Mapping[str, str]) -> Records:
    rows = iter(table)
    top = list(islice(rows, _HEADER_WITHIN))
    scores = [
        (_abstract_in(cells or (), columns), _header_score(cells or (), columns))
        for _, cells in top
    ]
    at = scores.index(max(scores)) if scores else 0
    header = [cell.strip() for cell in (top[at][1] if top else None) or ()]
    present = set(map(plain_name, header))
    missing = [column for column in columns.values() if plain_name(column) not in present]
    if missing or not _abstract_in(header, columns):
        names = ", ".join(repr(cell[:40]) for cell in header[:30] if cell)
        if missing:
            raise InputError(f"it has no column {missing[0]!r}. Choose one of {names}.")
        raise InputError(
            f"it has no abstracts: none of its columns ({names}) is named for them. "
            "Name the abstract column, or export again with abstracts."
        )
    for place, cells in chain(top[at + 1 :], rows):
        if cells is None:
            yield Skipped(place, "a quotation mark is not closed")
        elif any(cell.strip() for cell in cells[len(header) :]):
            yield Skipped(place, f"{len(cells)} cells under a header of {len(header)}")
        elif [cell.strip() for cell in cells] != header:  # joined exports repeat their header
            fields: dict[str, str] = dict.fromkeys(header, "")
            for name, cell in zip(header, cells, strict=False):
                fields[name] = fields[name] or _FORMULA_GUARD.sub("", cell)
            yield Record(place, fields)
