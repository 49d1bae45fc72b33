"""Reading data sets and saving results, with errors that name the file and the line."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from rag.errors import InputError

Record = TypeVar("Record")


def lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number. The file may be gzipped."""
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            yield from ((n, line) for n, line in enumerate(file, 1) if line.strip())
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path} ({cause}). Name a UTF-8 text file.") from error


def records(path: Path, shape: type[Record]) -> list[Record]:
    """The lines of a JSON Lines file, each checked against a dataclass."""
    adapter = TypeAdapter(shape)
    found = []
    for number, line in lines(path):
        try:
            found.append(adapter.validate_json(line))
        except ValidationError as error:
            raise InputError(
                f"{path}, line {number}: {first_fault(error)}. Mend the line; "
                "docs/evaluation.md gives the format."
            ) from error
    if not found:
        raise InputError(f"{path} is empty. Put one JSON object on each line.")
    return found


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    field = ".".join(map(str, fault["loc"]))
    message = fault["msg"].removeprefix("Value error, ")
    return f"{field}: {message}" if field else message


def check_writable(*paths: Path | None) -> None:
    """Fail before a long run, and not after it."""
    for path in filter(None, paths):
        try:
            existed = path.exists()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.open("a").close()
            if not existed:
                path.unlink()
        except OSError as error:
            raise _unwritable(path, error) from error


def save(path: Path, text: str) -> None:
    try:
        path.write_text(text + "\n", encoding="utf-8")
    except OSError as error:
        raise _unwritable(path, error) from error


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write {path} ({error.strerror}). Name a file that can be written.")
