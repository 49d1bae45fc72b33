"""How much the readers accept. docs/files.md states the same figures."""

from rag.errors import InputError

FILE_BYTES = 500_000_000  # after decompression too
ABSTRACT_CHARACTERS = 50_000
FIELD_CHARACTERS = 5_000  # a title, venue, address or one author's name
AUTHORS = 20_000
NESTING = 100


def check_size(size: int) -> None:
    if size > FILE_BYTES:
        raise InputError(
            f"it holds more than {FILE_BYTES // 1_000_000} MB, the limit for one file. "
            "Split it into smaller files."
        )


def too_deep() -> InputError:
    return InputError(f"it is nested more than {NESTING} levels deep. Export it again.")
