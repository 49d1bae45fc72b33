"""Errors that a user can act on. Each message is one line with the cause and the remedy."""


class RagError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(RagError):
    """A question, file, argument or setting cannot be used."""


class LibraryError(RagError):
    """The library cannot be opened, read or written."""


class ModelError(RagError):
    """An embedder, reranker or entailment model cannot be fetched or run."""


class LLMError(RagError):
    """The LLM server gave no usable reply."""
