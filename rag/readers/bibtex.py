"""BibTeX and BibLaTeX."""

import logging
import re
from typing import Any

from rag.readers import limits
from rag.readers.people import reading_order
from rag.readers.records import Record, Records, Skipped
from rag.text.clean import clean
from rag.text.formulas import formula_spans

_ENTRY = re.compile(r"^[ \t]*@[A-Za-z]+[ \t]*[{(][^\n]*(?:[,=]|\n\s*[\w-]*\s*[,=])", re.MULTILINE)
_BRACES = re.compile(r"\\[A-Za-z]+\*?\{|\\[`'^~=.\"]\{|\\.|[{}]")
_SELF_CONTAINED = re.compile(r"\{\\[A-Za-z]+\}")  # `{\ss}` needs its braces to end its name
_RUN_ON = re.compile(r'[}"\d][ \t]*\n\s*[A-Za-z]{3,} *= *[{"]')
_TEXTS = ("title", "abstract", "journal", "journaltitle", "booktitle")

# Faults are reported as skipped records; without a handler they would also be printed.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())


def is_bibtex(head: str) -> bool:
    entry = _ENTRY.search(head)
    if not entry or re.search(r"(?i)abstract\s*=", head):
        return bool(entry)
    # A Markdown list may quote each paper's entry.
    before = re.sub(r"(?m)^\s*%.*", "", head[: entry.start()])
    return len(before) < 500 and "```" not in before


def read_bibtex(text: str) -> Records:
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.model import Entry, ParsingFailedBlock, String

    macros: dict[str, str] = {}
    for block in parse_string(text, parse_stack=[]).blocks:
        place = f"line {(block.start_line or 0) + 1}"
        while isinstance(block, ParsingFailedBlock) and block.ignore_error_block:
            block = block.ignore_error_block  # a key or a field is repeated, which harms nothing
        if isinstance(block, ParsingFailedBlock):
            yield Skipped(place, "not a valid BibTeX entry (look for an unclosed brace or quote)")
        elif isinstance(block, String):
            macros[block.key.lower()] = _value(block.value, macros)
        elif isinstance(block, Entry) and any(_RUN_ON.search(f.value) for f in block.fields):
            yield Skipped(place, "not a valid BibTeX entry (a comma is missing after a field)")
        elif isinstance(block, Entry):
            # A commented-out field leaves its line at the start of the next field's name.
            values = {
                field.key.rpartition("\n")[2].strip().lower(): _value(field.value, macros)
                for field in block.fields
                if not field.key.rpartition("\n")[2].lstrip().startswith("%")
            }
            yield Record(place, _fields(values))


def _value(source: str, macros: dict[str, str]) -> str:
    """The text of `{...}`, `"..."`, a macro, or several of them joined by `#`."""
    pieces, depth, quoted, start = [], 0, False, 0
    for mark in re.finditer(r'\\.|[{}"#]', source) if "#" in source else ():
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        quoted ^= mark[0] == '"' and depth == 0
        if mark[0] == "#" and depth == 0 and not quoted:
            pieces.append(source[start : mark.start()].strip())
            start = mark.end()
    pieces.append(source[start:].strip())
    return "".join(
        piece[1:-1] if piece[:1] + piece[-1:] in ("{}", '""') else macros.get(piece.lower(), piece)
        for piece in pieces
    )[: 10 * limits.ABSTRACT_CHARACTERS]  # macros can multiply one another


def _fields(values: dict[str, str]) -> dict[str, Any]:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    fields: dict[str, Any] = {
        name: _without_braces(value) if name in _TEXTS else value.strip("{}")
        for name, value in values.items()
    }
    authors = values.get("author", "")
    if authors.startswith("{") and authors.endswith("}") and authors.count("{") == 1:
        authors = authors[1:-1] if authors.count(",") > 1 else authors
    fields["author"] = [{"literal": _name(name)} for name in split_multiple_persons_names(authors)]
    return fields


def _name(name: str) -> str:
    is_organisation = re.fullmatch(r"\{[^{}]*\}", name)
    return (clean if is_organisation else reading_order)(_without_braces(name))


def _without_braces(value: str) -> str:
    """Drop the braces that only protect capitals. Those of commands and formulas stay."""
    if "{" not in value:
        return value
    if value.count(r"\$") > 1 and r"{\textbackslash}" in value:  # Zotero's escaped formulas
        value = value.replace(r"\$", "$").replace(r"{\textbackslash}", "\\")
        value = value.replace(r"\{", "{").replace(r"\}", "}").replace(r"\_", "_")
    hidden = list(value)
    for start, end in formula_spans(value):
        hidden[start:end] = " " * (end - start)
    letters = list(value)
    kept: list[bool] = []
    last_kept_end = -1
    for mark in _BRACES.finditer("".join(hidden)):
        if mark[0] == "}":
            if kept and kept.pop():
                last_kept_end = mark.end()
            else:
                letters[mark.start()] = ""
        elif mark[0].endswith("{") and mark[0] != r"\{":
            is_argument = len(mark[0]) > 1 or (mark.start() == last_kept_end and "href" in value)
            kept.append(is_argument or bool(_SELF_CONTAINED.match(value, mark.start())))
            if not kept[-1]:
                letters[mark.start()] = ""
    return "".join(letters)
