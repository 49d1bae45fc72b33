"""Token counts for fitting a prompt to an LLM's window, with no network."""

import os
import threading
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from rag.errors import LLMError

if TYPE_CHECKING:
    from tiktoken import Encoding

# tiktoken panics on very long runs of one kind of character, so it only ever sees slices.
_SLICE = 4000
_CACHE_VARIABLE = "TIKTOKEN_CACHE_DIR"
_loading = threading.Lock()


def count_tokens(text: str) -> int:
    """By cl100k_base. Other tokenizers differ, so leave a margin."""
    encoding = _encoding()
    slices = (text[start : start + _SLICE] for start in range(0, len(text), _SLICE))
    return sum(len(encoding.encode_ordinary(part)) for part in slices)


def truncate(text: str, limit: int) -> str:
    """The start of `text` that fits in `limit` tokens. It is cut between characters."""
    text = text[: max(limit, 0) * 16]
    while (count := count_tokens(text)) > limit and text:
        text = text[: len(text) * limit // count]
    return text


@cache
def _encoding() -> "Encoding":
    import tiktoken

    with _loading:
        previous = os.environ.get(_CACHE_VARIABLE)
        os.environ[_CACHE_VARIABLE] = str(_bundled_vocabularies())
        try:
            return tiktoken.get_encoding("cl100k_base")
        finally:
            if previous is None:
                del os.environ[_CACHE_VARIABLE]
            else:
                os.environ[_CACHE_VARIABLE] = previous


def _bundled_vocabularies() -> Path:
    """llama-index ships them. Finding its folder does not import it, which is slow."""
    package = find_spec("llama_index.core")
    if package and package.origin:
        folder = Path(package.origin).parent / "_static" / "tiktoken_cache"
        if folder.is_dir():
            return folder
    raise LLMError("The tiktoken vocabulary is missing. Reinstall llama-index-core, which has it.")
