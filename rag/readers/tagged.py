"""Formats with one tag to a line: RIS, MEDLINE, Web of Science, RefWorks and EndNote's own."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rag.readers.fields import NAMES
from rag.readers.records import Record, Records

_PEOPLE = {"au", "a1", "af", "fau", "author"}


@dataclass(frozen=True)
class Dialect:
    signature: re.Pattern[str]
    line: re.Pattern[str]
    first_tags: tuple[str, ...]
    renamed: Mapping[str, str] = field(default_factory=dict)  # tags that mean something else here
    one_name_a_line: bool = False


def _lines(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE | re.IGNORECASE)


_RIS = Dialect(
    _lines(r"^ *(?:TY|ER)[ \t\xa0]{1,3}-(?:\s|$)"),
    re.compile(r" ?([A-Z][A-Z0-9]|[a-z][a-z0-9](?=  -))[ \t\xa0]{1,3}[-–—](?:\s(.*)|$)"),
    ("ty",),
    {"af": "", "cn": "", "so": "", "ta": "", "dp": "", "di": "doi", "l3": "lid"},
)
_MEDLINE = Dialect(
    _lines(r"^(?:PMID- ?\d|OWN - |FAU - )"),
    re.compile(r"(?=.{4}-)([A-Za-z]{2,4}) *- ?(.*)"),
    ("pmid",),
    {"so": "", "da": "", "bti": "bt"},
)
_WEB_OF_SCIENCE = Dialect(
    _lines(r"^(?:FN .*\nVR |PT [A-Z]\n(?:[A-Z]{2} ))"),
    re.compile(r"([A-Za-z][A-Za-z0-9])(?: (.*)|$)"),
    ("pt",),
    {"da": "", "pm": "pmid"},
    one_name_a_line=True,
)
_REFWORKS = Dialect(
    _lines(r"^RT [A-Z][\w ,/]+\n+[A-Z][A-Z0-9] "),
    re.compile(r"([A-Z][A-Z0-9])(?: (.*)|$)"),
    ("rt",),
    {"lk": "url", "ul": "url", "fd": "date", "cn": ""},
)
_ENDNOTE = Dialect(
    _lines(r"^%0 \w"),
    re.compile(r"%(\S) (.*)"),
    ("0",),
    {"t": "title", "x": "abstract", "a": "author", "j": "journal", "b": "booktitle"}
    | {"d": "year", "u": "url", "r": "doi"},
)


def dialect_of(head: str) -> Dialect | None:
    dialects = (_MEDLINE, _RIS, _WEB_OF_SCIENCE, _REFWORKS, _ENDNOTE)
    return next((dialect for dialect in dialects if dialect.signature.search(head)), None)


def read_tagged(text: str, dialect: Dialect) -> Records:
    tags: dict[str, list[str]] = {}
    tag, start = "", 0
    for number, line in enumerate(text.split("\n"), 1):
        if match := dialect.line.match(line):
            tag = match[1].lower()
            tag = dialect.renamed.get(tag, tag)
            # A second title also starts a record, in case both its markers are lost.
            if tag == "er" or (tag in tags and tag in (*dialect.first_tags, "ti")):
                yield from _record(start, tags)
                tags = {}
            if tag not in ("er", "ef", "fn", "vr"):
                start = start if tags else number
                tags.setdefault(tag, []).append((match[2] or "").strip())
        elif line.strip() and tag in tags:
            if tag in _PEOPLE and (dialect.one_name_a_line or not line[0].isspace()):
                tags[tag].append(line.strip())
            else:
                tags[tag][-1] += f" {line.strip()}"
    yield from _record(start, tags)


def _record(start: int, tags: dict[str, list[str]]) -> Records:
    fields: dict[str, Any] = {
        tag: values[0] if tag in _PEOPLE and ";" in values[0] and len(values) == 1 else values
        for tag, values in tags.items()
    }
    for tag in tags.keys() & NAMES["abstract"]:
        fields[tag] = list(dict.fromkeys(tags[tag]))
    if tags:
        yield Record(f"line {start}", fields)
