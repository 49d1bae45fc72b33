"""Prefixes that embedders were trained with, for those whose files do not state them."""

import re

_SEARCH = "Represent this sentence for searching relevant passages: "
_PREFIXES = {
    r"\be5-(small|base|large)": ("query: ", "passage: "),
    r"\bnomic-embed-text": ("search_query: ", "search_document: "),
    r"\bbge-(small|base|large)-en|\bmxbai-embed-large": (_SEARCH, ""),
}


def known_prefixes(name: str) -> tuple[str, str]:
    """What goes before a query, and before a document."""
    matches = (pair for pattern, pair in _PREFIXES.items() if re.search(pattern, name.lower()))
    return next(matches, ("", ""))
