"""JSON and JSON Lines: the records are found by their fields, wherever the file keeps them."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from rag.errors import InputError
from rag.readers import limits
from rag.readers.fields import NAMES, flattened, plain_name
from rag.readers.records import Record, Records, Skipped

_DECODER = json.JSONDecoder(strict=False)
_LINE = re.compile(r"^.*$", re.MULTILINE)
_OBJECT = re.compile(r'\{\s*("[^"\n]{0,100}")\s*:')
_MOST_FAULTS = 1000
_NESTED = (dict, list)


def is_json(head: str) -> bool:
    return bool(re.match(r'\s*(?:\{\s*["}]|\[\s*(?:[{\["\]]|null))', head)) or (
        len(re.findall(r'^\{".*\}\s*$', head, re.MULTILINE)) > head.strip().count("\n") / 2
    )


def read_json(text: str, columns: Mapping[str, str]) -> Records:
    finder = _Finder(columns)
    filled = (match[0].strip() for match in _LINE.finditer(text) if match[0].strip())
    first = list(islice(filled, 20))
    whole = sum(line.startswith("{") and line.endswith("}") for line in first)
    if len(first) > 1 and whole >= len(first) / 2 and first[0][0] != "[":
        yield from _read_lines(text, finder)
    else:
        for number, item in enumerate(_read_document(text, finder), 1):
            yield item if isinstance(item, Skipped) else _record(f"record {number}", item)


def _read_lines(text: str, finder: "_Finder") -> Records:
    for number, match in enumerate(_LINE.finditer(text), 1):
        if (line := match[0].strip().removesuffix(",")) and not line.startswith(("#", "//")):
            try:
                value = _DECODER.decode(line)
                _check_depth(value)
            except ValueError as error:
                yield Skipped(f"line {number}", _invalid(error))
            except (RecursionError, InputError):
                yield Skipped(f"line {number}", f"nested more than {limits.NESTING} levels deep")
            else:
                yield from (_record(f"line {number}", item) for item in finder.records(value))


def _read_document(text: str, finder: "_Finder") -> Iterator[Any]:
    position = 0
    while start := re.compile(r"[^\s,]").search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except RecursionError:
            raise limits.too_deep() from None
        except ValueError as error:
            yield from _salvage(text, start.start(), error, finder)
            return
        _check_depth(value)
        yield from finder.records(value)


def _salvage(text: str, position: int, fault: ValueError, finder: "_Finder") -> Iterator[Any]:
    """The whole records of a document that is cut short or broken, and where each fault is."""
    faults = [fault]
    while len(faults) < _MOST_FAULTS and (start := _OBJECT.search(text, position)):
        try:
            value, position = _DECODER.raw_decode(text, start.start())
        except RecursionError:
            raise limits.too_deep() from None
        except ValueError as error:
            faults.append(error)
            position = start.end()
        else:
            _check_depth(value)
            if finder.holds(value, finder.abstracts | finder.prose) or "title" in flattened(value):
                yield from finder.records(value)
    places = {getattr(error, "pos", 0): error for error in faults}
    for fault in places.values():
        place = f"line {getattr(fault, 'lineno', 1)}, column {getattr(fault, 'colno', 1)}"
        yield Skipped(place, _invalid(fault))
    if len(faults) == _MOST_FAULTS:
        yield Skipped(place, "too many faults; nothing after this point was read")


def _invalid(error: ValueError) -> str:
    return f"not valid JSON ({getattr(error, 'msg', 'a number is too long').removesuffix(' at')})"


def _record(place: str, item: Any) -> Record | Skipped:
    if isinstance(item, str) and len(item.split()) > 10:
        return Record(place, {"abstract": item})
    return Record(place, item) if isinstance(item, dict) else Skipped(place, "not a record")


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(limits.NESTING):
        level = [inner for outer in level for inner in _parts(outer) if isinstance(inner, _NESTED)]
        if not level:
            return
    raise limits.too_deep()


def _parts(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []


class _Finder:
    def __init__(self, columns: Mapping[str, str]) -> None:
        named = [plain_name(columns["abstract"])] if "abstract" in columns else []
        self.abstracts = {*NAMES["abstract"], *named}
        self.prose = set(NAMES["prose"])

    def records(self, value: Any) -> Iterator[Any]:
        if isinstance(value, list):
            for item in value:
                yield from self.records(item)
        elif not isinstance(value, dict):
            yield value
        elif not self.abstracts.isdisjoint(fields := flattened(value)):
            yield from _rows(value) if self._is_by_column(fields) else [value]
        else:
            yield from self._within(value, fields)

    def holds(self, value: Any, names: set[str]) -> bool:
        if isinstance(value, dict) and not names.isdisjoint(map(plain_name, value)):
            return True
        return any(self.holds(part, names) for part in _parts(value))

    def _within(self, value: dict[str, Any], fields: dict[str, Any]) -> Iterator[Any]:
        """The records under a wrapper such as `{"results": [...]}`, or keyed by their ids."""
        is_paper = "title" in fields or not self.prose.isdisjoint(fields)
        wanted = self.abstracts if is_paper else self.abstracts | self.prose | {"title"}
        holders = [
            part for part in value.values() if self.holds(part, wanted) or self._is_feed(part)
        ]
        for holder in holders:
            yield from self.records(holder)
        if not holders:
            yield value

    def _is_feed(self, value: Any) -> bool:
        first = value[0] if isinstance(value, list) and value else None
        return isinstance(first, dict) and "title" in first and not self.prose.isdisjoint(first)

    def _is_by_column(self, fields: dict[str, Any]) -> bool:
        """Whether this is a table as pandas saves it: `{"title": {"0": ...}, "abstract": ...}`."""
        shapes = {(type(value), len(_parts(value))) for value in fields.values()}
        return len(fields) > 1 and len(shapes) == 1 and shapes.pop()[1] > 0


def _rows(columns: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for cells in zip(*map(_parts, columns.values()), strict=False):
        yield dict(zip(columns, cells, strict=True))
