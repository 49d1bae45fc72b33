"""XML (arXiv's Atom, RSS, PubMed and EndNote) and the citation tags of a paper's web page."""

import io
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from rag.errors import InputError
from rag.readers import limits
from rag.readers.records import Record, Records, Skipped

_RECORDS = {"entry", "item", "record", "pubmedarticle", "pubmedbookarticle", "paper", "article"}
_NOT_THE_PAPER = {"referencelist", "commentscorrectionslist", "ref-list", "affiliation", "history"}
_RENAMED = {"medlinedate": "date", "full-title": "journal", "secondary-title": "journal"}
_PAGE_TAGS = {"journal_title": "journal", "conference_title": "conference", "public_url": "url"}


def is_markup(head: str) -> bool:
    return bool(
        re.match(
            r"\s*<(?:\?xml|!doctype|html|head|feed|rss|rdf:|xml|records|pubmed|oai-|svg)",
            head,
            re.I,
        )
    )


def read_markup(text: str) -> Records:
    if re.search(r"<(?:!doctype html|html|head)[\s>]", text[:1000], re.IGNORECASE):
        return _read_page(text)
    return _read_xml(text)


def _read_xml(text: str) -> Records:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import iterparse

    depth, number = 0, 0
    record: Element | None = None
    try:
        for event, element in iterparse(io.StringIO(text.lstrip()), events=("start", "end")):
            depth += 1 if event == "start" else -1
            if depth > limits.NESTING:
                raise limits.too_deep()
            if event == "start":
                element.tag = element.tag.rpartition("}")[2].lower()
                record = element if record is None and element.tag in _RECORDS else record
            elif record is not None and element is record:
                number += 1
                yield Record(f"record {number}", _fields(element))
                element.clear()
                record = None
    except DefusedXmlException as error:
        raise InputError("its XML defines entities of its own. Export it again.") from error
    except ParseError as error:
        yield Skipped(f"line {error.position[0]}", "not valid XML; nothing after it was read")


def _fields(record: Element) -> dict[str, Any]:
    fields: dict[str, Any] = {"authors": []}
    for parent, element in _walk(record):
        name = _RENAMED.get(element.tag, element.tag)
        text = "".join(element.itertext()).strip()
        if name in ("author", "creator"):
            parts = {part.tag: part.text for part in element if part.tag != "style"}
            parts["name"] = parts.get("name") or parts.get("collectivename") or text
            fields["authors"].append(parts)
        elif name == "abstract":
            fields.setdefault(
                name, " ".join(map(_section, element.findall("abstracttext"))) or text
            )
        elif name == "title" and parent.tag == "journal":
            fields["journal"] = text
        elif name == "link" and element.get("rel", "alternate") == "alternate":
            fields.setdefault("url", element.get("href") or text)
        elif name == "electronic-resource-num" or "doi" in element.attrib.values():
            fields.setdefault("doi", element.get("href") or text)
        elif name == "year" and parent.tag in ("datecompleted", "daterevised"):
            continue
        elif name not in ("authors", "journal", "titles") or not len(element):
            fields.setdefault(name, text)
    if len(fields["authors"]) == 1 and fields["authors"][0].keys() == {"name"}:
        fields["authors"] = fields["authors"][0]["name"]  # RSS has them all in one element
    if "description" in fields:
        fields["description"] = re.sub(r"(?s)^arXiv:.{0,80}?Abstract:", "", fields["description"])
    return fields


def _walk(parent: Element) -> Iterator[tuple[Element, Element]]:
    for element in parent:
        if element.tag not in _NOT_THE_PAPER and element.tag != "secondary-authors":
            yield parent, element
            if element.tag not in ("author", "abstract"):
                yield from _walk(element)


def _section(element: Element) -> str:
    label = element.get("Label")
    return (f"{label}: " if label else "") + "".join(element.itertext())


class _CitationTags(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, list[str]] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        name = (attributes.get("name") or "").lower()
        if tag == "meta" and name.startswith(("citation_", "dc.")):
            name = name.removeprefix("citation_")
            values = self.fields.setdefault(_PAGE_TAGS.get(name, name), [])
            values.append(attributes.get("content") or "")


def _read_page(text: str) -> Records:
    tags = _CitationTags()
    tags.feed(text)
    if not tags.fields.keys() & {"abstract", "dc.description"}:
        raise InputError(
            "it is a web page with no abstract in its citation tags. "
            "Use the site's BibTeX or RIS export, or the paper's PDF."
        )
    yield Record("the page", tags.fields)
