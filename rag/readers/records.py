"""From a record of named fields, as every format yields them, to a paper."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from rag.paper import Paper
from rag.readers import limits
from rag.readers.fields import NAMES, flattened, plain_name, text_of
from rag.readers.people import authors_in
from rag.readers.publication import arxiv_id_in, conference_site, doi_in, venue_and_year, year_in
from rag.text.clean import clean
from rag.text.labels import derive_label

NO_ABSTRACT = "no abstract"
DERIVED_TITLE_NOTE = "Title taken from the abstract"

_PLACEHOLDER = re.compile(
    r"\W*(?:(?:no abstract|abstract (?:is )?(?:not |un)available)[\w ]{0,40}|not available"
    r"|n/?a|nan|none|null|unknown|tb[ad]|abstract|无|暂无摘要)?\W*",
    re.IGNORECASE,
)
_HEADING = re.compile(
    r"^(?:(?i:abstract)\s*[:.—–]\s*|(?:ABSTRACT|Abstract)\s+(?=[A-Z][a-z]* [a-z])"
    r"|摘\s*要\s*[:：]\s*)"
)
_COPYRIGHT = re.compile(
    r"(?<=[.!?)])\s*(?:(?:Crown )?Copyright:? )?(?:©|\([Cc]\) (?=(?:19|20)\d\d\b)).{0,200}$"
)
_OPENING_COPYRIGHT = re.compile(r"^(?:Copyright )?© ?\d{4}[^.]{0,80}\.(?:[A-Z]\.)* ?(?=[A-Z])")


@dataclass(frozen=True)
class Skipped:
    """Something in a file that gave no paper."""

    place: str
    reason: str

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


@dataclass(frozen=True)
class Record:
    place: str
    fields: Mapping[str, Any]


Records = Iterator[Record | Skipped]


def prepare(paper: Paper) -> Paper:
    """The paper with clean text, and with a derived label if it has no title."""
    abstract, title = clean(paper.abstract), clean(paper.title)
    return replace(
        paper,
        abstract=abstract,
        title=title or derive_label(abstract),
        title_derived=paper.title_derived or not title,
        authors=tuple(filter(None, map(clean, paper.authors))),
        venue=clean(paper.venue or "") or None,
    )


def to_paper(record: Record, columns: Mapping[str, str]) -> Paper | Skipped:
    fields = flattened(record.fields)
    for field, column in columns.items():
        fields |= dict.fromkeys(fields.keys() & NAMES[field]) | {
            NAMES[field][0].removesuffix("parsed"): fields.get(plain_name(column))
        }
    title, abstract = _first(fields, "title"), _abstract(fields)
    named = f" (“{clean(title[:200])[:80]}”)" if title else ""
    if len(abstract) > limits.ABSTRACT_CHARACTERS:
        reason = f"the abstract is over {limits.ABSTRACT_CHARACTERS:,} characters long"
        return Skipped(record.place, reason + named)
    venue, url = _first(fields, "venue"), _url(fields)
    authors = next(filter(None, map(authors_in, _values(fields, "authors"))), ())
    if max(map(len, (title, venue, url, *authors))) > limits.FIELD_CHARACTERS:
        reason = f"a title, venue, address or name is over {limits.FIELD_CHARACTERS:,} characters"
        return Skipped(record.place, reason + named)
    if len(authors) > limits.AUTHORS:
        return Skipped(record.place, f"more than {limits.AUTHORS:,} authors{named}")
    title, abstract, venue = clean(title), clean(abstract), clean(venue)
    if _PLACEHOLDER.fullmatch(abstract):
        return Skipped(record.place, NO_ABSTRACT + named)
    if _is_own_export(record.fields):
        return prepare(Paper.from_dict(dict(record.fields)))

    abstract = _OPENING_COPYRIGHT.sub("", _HEADING.sub("", abstract))
    if "©" in abstract or "(c) " in abstract.lower():
        abstract = _COPYRIGHT.sub("", abstract)
    venue, edition = venue_and_year(venue)
    group = text_of([fields.get(name) for name in ("venueid", "invitation", "invitations")])
    site, site_year = conference_site(f"{url} {group}")
    years = [*_values(fields, "year"), edition, site_year, *_values(fields, "date")]
    dois = [*map(text_of, _values(fields, "doi")), url if "doi.org/" in url else ""]
    doi = next(filter(None, map(doi_in, dois)), None)
    return Paper(
        id=clean(text_of(record.fields.get("_id"))),
        title=title or derive_label(abstract),
        title_derived=not title or _is_marked_derived(fields),
        abstract=abstract,
        authors=authors,
        venue=venue or site or None,
        year=next(filter(None, map(year_in, filter(None, years))), None),
        url=url or None,
        doi=doi and _printable(doi),
        arxiv_id=_arxiv_id(fields, f"{url} {doi} {venue}"),
    )


def _values(fields: Mapping[str, Any], field: str) -> list[Any]:
    return [fields[name] for name in NAMES[field] if fields.get(name)]


def _first(fields: Mapping[str, Any], field: str) -> str:
    for value in _values(fields, field):
        text = text_of(value[0] if isinstance(value, list) else value)
        if text and text not in ("NA", "N/A", "nan", "NaN", "None", "null"):
            return text
    return ""


def _abstract(fields: Mapping[str, Any]) -> str:
    if index := fields.get("abstractinvertedindex"):
        with suppress(ValueError, TypeError, AttributeError, RecursionError):
            words = json.loads(index) if isinstance(index, str) else index
            placed = sorted((at, word) for word, places in words.items() for at in places)
            return " ".join(word for _, word in placed[: limits.ABSTRACT_CHARACTERS])
    # `summary` or `text` is the abstract only in a file that has no field called abstract.
    field = "prose" if fields.keys().isdisjoint(NAMES["abstract"]) else "abstract"
    return next(filter(None, map(text_of, _values(fields, field))), "")


def _url(fields: Mapping[str, Any]) -> str:
    location = fields.get("primarylocation")
    landing = location.get("landing_page_url") if isinstance(location, dict) else None
    for value in [*_values(fields, "url"), landing, fields.get("id")]:
        if match := re.search(r"https?://[^\s<>\]]+", text_of(value)):
            return _printable(re.sub(r"\\([_%&#~])", r"\1", match[0]).rstrip(";,"))
    if re.fullmatch(r"[\w-]{6,20}", forum := text_of(fields.get("forum"))):
        return f"https://openreview.net/forum?id={forum}"
    if re.fullmatch(r"\d{1,9}", pubmed := text_of(fields.get("pmid"))):
        return f"https://pubmed.ncbi.nlm.nih.gov/{pubmed}/"
    arxiv_id = _arxiv_id(fields, "")
    return f"https://arxiv.org/abs/{arxiv_id}" if arxiv_id else ""


def _arxiv_id(fields: Mapping[str, Any], mentions: str) -> str | None:
    own = _first(fields, "arxiv_id") or (
        text_of(fields.get("id")) if "categories" in fields else ""
    )
    notes = text_of(
        [fields.get(name) for name in ("id", "entryid", "extra", "note", "number", "an")]
    )
    return arxiv_id_in(own, bare=True) or arxiv_id_in(f"{mentions} {notes}")


def _is_marked_derived(fields: Mapping[str, Any]) -> bool:
    marked = str(fields.get("titlederived")).lower() == "true"
    return marked or fields.get("n1") == [DERIVED_TITLE_NOTE]


def _printable(text: str) -> str:
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


def _is_own_export(fields: Mapping[str, Any]) -> bool:
    """Whether the record is exactly what `Paper.to_dict` writes, and so needs no guessing."""
    return (
        fields.keys() == Paper.__dataclass_fields__.keys()
        and isinstance(fields["authors"], list)
        and isinstance(fields["title_derived"], bool)
        and (fields["year"] is None or fields["year"] in range(10_000))
        and all(
            isinstance(text, str)
            for text in (fields["title"], fields["abstract"], *fields["authors"])
        )
        and all(
            isinstance(text, str) and text.isprintable()
            for text in (
                fields["id"],
                *(fields[name] or "" for name in ("venue", "url", "doi", "arxiv_id")),
            )
        )
    )
