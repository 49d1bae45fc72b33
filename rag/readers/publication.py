"""When and where a paper appeared, and its identifiers, from the ways that files spell them."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import unquote

_YEAR = re.compile(r"(?<!\d)(1[6-9]\d\d|20\d\d)(?:[01]\d[0-3]\d)?(?!\d)")
_SHORT_YEAR = re.compile(r"(?:\d\d?[-/. ](?:\d\d?|[A-Za-z]{3,9})|[A-Za-z]{3,9})[-/. ]+'?(\d\d)")
_DOI = re.compile(r"\b10\.\d{4,9}/\S+")
_ARXIV_ID = r"(\d\d[01]\d\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?"
_ARXIV_ALONE = re.compile(_ARXIV_ID)
_ARXIV_NAMED = re.compile(rf"(?i:arxiv(?:\.org/(?:abs|pdf)/|[:.] ?)){_ARXIV_ID}")
_EDITION = re.compile(
    r"((?:Submitted to )?[A-Za-z][A-Za-z&/-]{1,11})[ _'-]?((?:19|20)\d\d)"
    r"(?i: (?:conference|main|poster|oral|spotlight\w*|talk|notable|regular)\b.*)?"
)
_SITE = re.compile(r"\b(icml|iclr|neurips|nips)\.cc/(?:[\w/]*?/)?(20\d\d)\b", re.IGNORECASE)
_SPELLINGS = {"nips": "NeurIPS", "neurips": "NeurIPS", "icml": "ICML", "iclr": "ICLR"}


def year_in(value: Any) -> int | None:
    if isinstance(value, dict):
        keys = ("date-parts", "year", "created", "raw", "literal", "date-time", "$date")
        return year_in([value[key] for key in keys if key in value])
    if isinstance(value, list):
        return next(filter(None, map(year_in, value)), None)
    text = unicodedata.normalize("NFKC", str(value)).strip()
    if re.fullmatch(r"1\d{9}(?:\d{3})?", text):  # Unix time, in seconds or milliseconds
        return datetime.fromtimestamp(int(text[:10]), UTC).year
    if re.fullmatch(r"[2-5]\d{4}(?:\.\d+)?", text):  # a spreadsheet's count of days
        return (datetime(1899, 12, 30) + timedelta(float(text))).year
    if match := _YEAR.search(re.sub(r"^([12])[,. ](\d{3})$", r"\1\2", text)):
        return int(match[1])
    if match := _SHORT_YEAR.fullmatch(text):
        return datetime.strptime(match[1], "%y").year
    return None


def venue_and_year(venue: str) -> tuple[str, int | None]:
    """`ICLR 2024 poster` is ICLR and 2024. A journal's or a book's name stays whole."""
    if match := _EDITION.fullmatch(venue) or _SITE.search(venue):
        return _SPELLINGS.get(match[1].lower(), match[1]), int(match[2])
    return venue, None


def conference_site(addresses: str) -> tuple[str, int | None]:
    """The venue and year in an address on a conference's own site, or an OpenReview group."""
    match = _SITE.search(addresses)
    return venue_and_year(match[0]) if match else ("", None)


def doi_in(text: str) -> str | None:
    match = _DOI.search(unquote(text) if "doi.org" in text else text)
    return match[0].replace("\\_", "_").rstrip(".,;") if match else None


def arxiv_id_in(text: str, *, bare: bool = False) -> str | None:
    """The id after a mention of arXiv; with `bare`, also a text that is nothing but an id."""
    match = (bare and _ARXIV_ALONE.fullmatch(text)) or _ARXIV_NAMED.search(text)
    return match[1] if match else None
