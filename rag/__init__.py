"""Ask questions about paper abstracts. Every sentence points at the words that back it.

The names in `__all__` are the public interface; the modules behind them may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rag.answer import Answer, Check, Claim, Evidence
from rag.errors import InputError, LibraryError, LLMError, ModelError, RagError
from rag.paper import Hit, Paper

if TYPE_CHECKING:
    from rag.interface import Library, ask, check, compare, related_work, search, similar, stream

__all__ = [
    "Answer",
    "Check",
    "Claim",
    "Evidence",
    "Hit",
    "InputError",
    "LLMError",
    "Library",
    "LibraryError",
    "ModelError",
    "Paper",
    "RagError",
    "ask",
    "check",
    "compare",
    "related_work",
    "search",
    "similar",
    "stream",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """Loads the engine on first use, so that `import rag` costs next to nothing."""
        if name in __all__:
            return getattr(import_module("rag.interface"), name)
        raise AttributeError(f"module 'rag' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
