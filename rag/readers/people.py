"""Author lists in their many spellings, as names in reading order: given name first."""

import ast
import re
from typing import Any

from rag.readers.fields import flattened, text_of
from rag.text.clean import clean

_SUFFIX = re.compile(r"(?:Jr|Sr|II|III|IV|2nd|3rd)\.?")
_INITIALS = re.compile(r"(?:[A-ZÀ-Þ]\.[ -]*)+(?:[A-ZÀ-Þ])?|[A-Z](?:-?[A-Z]){0,2}")
_PARTICLE = re.compile(r"(?i:van|von|de[lnr]?|della|d[aiu]|dos|l[ae]|ter|ten|el|al|bin) ")
_ASIDE = re.compile(r"\s*\([^()]*\)")
_NOBODY = re.compile(r"others|et\.? al\.?|\[.*\]|n/?a|nan|none|null|\W*", re.IGNORECASE)


def authors_in(value: Any) -> tuple[str, ...]:
    if isinstance(value, str):
        names = _split(value)
    elif isinstance(value, list):
        names = [_person(item) for item in value]
    elif isinstance(value, dict):
        inner = value.get("author") or value.get("authors")
        return authors_in(inner if inner else [value])
    else:
        return ()
    return tuple(name for name in names if not _NOBODY.fullmatch(name))


def reading_order(name: str) -> str:
    """`Author, Ann` and `Author A.` with the given name first."""
    name = clean(name).strip(" ,;*")
    parts = [part.strip() for part in name.split(",") if part.strip()]
    suffixes = [part for part in parts[1:] if _SUFFIX.fullmatch(part)]
    parts = [part for part in parts if part not in suffixes]
    if len(parts) == 2:
        return " ".join([parts[1], parts[0], *suffixes])
    if len(parts) == 1:
        family, _, last = parts[0].rpartition(" ")
        if family and "." in last and "." not in family and _INITIALS.fullmatch(last):
            return " ".join([last, family, *suffixes])
        return " ".join(parts + suffixes)
    return name


def _person(item: Any) -> str:
    if isinstance(item, list):  # arXiv: family, given, suffix, affiliations
        return clean(text_of([*item[1:2], *item[:1], *item[2:3]]))
    if not isinstance(item, dict):
        return reading_order(text_of(item))
    fields = flattened(item)
    parts = [
        next((fields[key] for key in keys if fields.get(key)), "")
        for keys in (
            ("given", "givenname", "firstname", "forename", "first"),
            ("middle", "middlename"),
            ("droppingparticle",),
            ("nondroppingparticle",),
            ("family", "familyname", "lastname", "surname", "last"),
            ("suffix",),
        )
    ]
    if name := text_of(parts) or text_of(fields.get("literal")):
        return clean(name)
    keys = ("fullname", "name", "displayname", "author", "rawauthorname", "text")
    return reading_order(next(filter(None, (text_of(fields.get(key)) for key in keys)), ""))


def _split(text: str) -> list[str]:
    if re.match(r"\s*\[\s*['\"{\]]", text):  # a list that a script wrote into one cell
        try:
            return list(authors_in(list(ast.literal_eval(text.strip()))))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            pass
    if "\n" in text.strip() and not re.search(r"[;|]|,.*,|\band\b", text):
        text = text.replace("\n", ";")
    text = _ASIDE.sub("", _ASIDE.sub("", clean(text)))
    if re.search(r"[;；|·、，]", text):
        names = re.split(r"[;；|·、，](?: ?and )?", text)
    else:
        groups = re.split(r",? (?:and|AND|&) ", text)
        names = [name for group in groups for name in _split_at_commas(group)]
    return [reading_order(re.sub(r",? et al\.?$", "", name)) for name in names]


def _split_at_commas(text: str) -> list[str]:
    parts = [part.strip() for part in text.split(",") if part.strip()]
    if len(parts) == 2 and not re.search("[\u4e00-\u9fff]", text):
        family, given = parts
        if " " not in family or " " not in given or _PARTICLE.match(family):
            return [text]
    names: list[str] = []
    for part in parts:
        belongs = _INITIALS.fullmatch(part) and names and "," not in names[-1]
        if names and (belongs or _SUFFIX.fullmatch(part)):
            names[-1] += f", {part}"
        else:
            names.append(part)
    return names
