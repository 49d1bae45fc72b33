"""What must hold before a question is looked at."""

import re

from rag.errors import InputError, LibraryError
from rag.library.store import Store

MAX_QUESTION_LENGTH = 6000  # characters: room for a pasted abstract
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff\ud800-\udfff]")


def checked_question(question: str) -> str:
    if not isinstance(question, str):
        raise InputError(f"The question is a {type(question).__name__}. Pass it as text.")
    if len(question) > MAX_QUESTION_LENGTH:
        raise InputError(
            f"The question has {len(question):,} characters. Shorten it to {MAX_QUESTION_LENGTH:,}."
        )
    text = " ".join(_UNPRINTABLE.sub(" ", question).split())
    if not text:
        raise InputError("The question is empty. Ask something about the papers.")
    return text


def require_papers(store: Store) -> None:
    if not len(store):
        raise LibraryError(
            f"The library at {store.folder} is empty. Add papers with `rag add FILE`."
        )
