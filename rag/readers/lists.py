"""Plain-text and Markdown lists of abstracts, with or without titles and `Abstract:` labels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from rag.readers.paragraphs import Paragraph, is_names, is_title_case, paragraphs, width_of
from rag.readers.publication import venue_and_year
from rag.readers.records import Record, Records, Skipped
from rag.text.clean import clean

_SHORTEST_BARE_ABSTRACT = 80  # with no title or label, anything shorter is taken for a note
_LONGEST_JOINED_ABSTRACT = 3000  # more than this under one heading is several abstracts

_NUMBER = re.compile(r"^(?:\[\d+\]|\d{1,4}(?:[.)](?!\d)|、)|[-*+•](?= )|(?i:paper) \d+[:.])\s*")
_LINK = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\(([^()\s]*)\)")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_LIST_WORDS = re.compile(
    r"\b(?:accepted|papers?|abstracts|list|reading|posters?|orals?|spotlights?|proceedings|main"
    r"|track|conference|selected|all|my|of|from|at|the|part \d+)\b|论文|列表|摘要|接收|录用|合集|年",
    re.IGNORECASE,
)


@dataclass
class _Entry:
    line: int
    level: int = 0  # of the heading that opened it
    fields: dict[str, str] = field(default_factory=dict)
    prose: list[Paragraph] = field(default_factory=list)
    labelled: bool = False  # its abstract stands under a label
    loose: list[Paragraph] = field(default_factory=list)  # lines that are no part of a paper


def read_list(text: str) -> Records:
    entries = list(_entries(list(paragraphs(text))))
    titled = sum("title" in entry.fields for entry in entries)
    blocks = len({paragraph.block for entry in entries for paragraph in entry.prose})
    context: dict[str, str] = {}
    for index, entry in enumerate(entries):
        title = entry.fields.get("title", "")
        only_title = entry.fields.keys() == {"title"} and not entry.labelled
        abstracts = _abstracts(entry, by_block=blocks > 2)
        size = sum(len(paragraph.text) for paragraph in entry.prose)
        edition = _list_heading(title) if only_title else None
        covers_many = len(abstracts) > 1 and (titled == 1 or size > _LONGEST_JOINED_ABSTRACT)
        if edition is not None or (only_title and covers_many):
            context, entry.fields = edition or context, {}
        elif only_title and not entry.prose and _heads_others(entries, index):
            continue
        if "title" in entry.fields or entry.labelled:
            abstract = " ".join(paragraph.text for paragraph in entry.prose)
            yield Record(f"line {entry.line}", _with(context, entry.fields, abstract))
        else:
            for line, abstract in abstracts:
                if width_of(abstract) < _SHORTEST_BARE_ABSTRACT:
                    yield Skipped(f"line {line}", f"too short for an abstract (“{abstract}”)")
                else:
                    yield Record(f"line {line}", _with(context, entry.fields, abstract))
            if not abstracts:  # `Venue:` and `Year:` lines at the top hold for all that follow
                context |= {k: v for k, v in entry.fields.items() if k in ("venue", "year")}
        for paragraph in entry.loose:
            yield Skipped(f"line {paragraph.line}", f"not an abstract (“{paragraph.text[:60]}”)")


def _with(context: dict[str, str], fields: dict[str, str], abstract: str) -> dict[str, str]:
    own_edition = "date" in fields or _YEAR.search(fields.get("venue", ""))
    shared = {name: value for name, value in context.items() if name != "year" or not own_edition}
    return {**shared, **fields, "abstract": abstract}


def _heads_others(entries: list[_Entry], index: int) -> bool:
    level = entries[index].level
    if index + 1 == len(entries):
        return False
    following = entries[index + 1].level
    return (level > 0 and (following > level or following == 0)) or (index == 0 and not level)


def _abstracts(entry: _Entry, *, by_block: bool) -> list[tuple[int, str]]:
    """The entry's prose as untitled abstracts: one to a block, or else one to a long line."""
    groups: list[list[Paragraph]] = []
    for paragraph in entry.prose:
        last = groups[-1][-1] if groups else None
        if last and last.block == paragraph.block and not _NUMBER.match(paragraph.text):
            size = sum(len(part.text) for part in groups[-1])
            short = min(width_of(last.text), width_of(paragraph.text)) < 200
            if short or (by_block and size + len(paragraph.text) < _LONGEST_JOINED_ABSTRACT):
                groups[-1].append(paragraph)
                continue
        groups.append([paragraph])
    return [
        (group[0].line, _NUMBER.sub("", " ".join(part.text for part in group))) for group in groups
    ]


def _list_heading(title: str) -> dict[str, str] | None:
    """The venue and year of a heading such as `ICML 2024 accepted papers`; None for a title."""
    title = clean(title)
    year = _YEAR.search(title)
    rest = re.sub(r"[^\w&/ ]", " ", _LIST_WORDS.sub(" ", _YEAR.sub(" ", title))).split()
    if not year:
        return None if rest else {}
    is_venue = len(rest) == 1 or (len(rest) == 2 and all(word.isupper() for word in rest))
    if is_venue and re.fullmatch(r"[A-Za-z&/]+", rest[0]):
        return {"venue": venue_and_year(f"{' '.join(rest)} {year[0]}")[0], "year": year[0]}
    if edition := re.match(r"([A-Z]\w*[A-Z]\w*) ?(\d{4}) ?(?:[\u4e00-\u9fff]|.*papers)", title):
        return {"venue": edition[1], "year": edition[2]}
    return None if rest else {"year": year[0]}


def _entries(found: list[Paragraph]) -> Iterator[_Entry]:
    entry = _Entry(1)
    awaited = ""  # the field whose label stood alone on its line
    for index, paragraph in enumerate(found):
        role = awaited if awaited and paragraph.kind == "text" else _role(found, index, entry)
        awaited = role if paragraph.kind == "field" and not paragraph.text else ""
        labelled = role == "abstract"
        repeated = role in entry.fields and (role == "title" or bool(entry.prose))
        if role == "title" and paragraph.kind == "field" and not entry.prose:
            repeated = repeated and not re.fullmatch(r"\D{0,10}\d*\W*", entry.fields["title"])
        opens = role == "title" and bool(entry.prose)
        again = labelled and paragraph.kind == "field" and entry.labelled
        if role == "rule" and not entry.prose and len(entry.fields) > 1:
            continue  # a line drawn between a paper's particulars and its abstract
        if role == "rule" or repeated or opens or again:
            if entry.fields or entry.prose or entry.loose:
                yield entry
            entry = _Entry(paragraph.line)
        if not entry.fields and not entry.prose:
            entry.line = paragraph.line
        if labelled and not entry.labelled:  # what came before the label was not the abstract
            if "title" not in entry.fields and entry.prose:
                yield entry
                entry = _Entry(paragraph.line)
            entry.prose, entry.labelled = [], True
        if paragraph.text:
            _put(entry, role, paragraph)
    yield entry


def _put(entry: _Entry, role: str, paragraph: Paragraph) -> None:
    if role in ("abstract", "prose"):
        entry.prose.append(paragraph)
    elif role == "loose":
        entry.loose.append(paragraph)
    elif role == "title":
        if link := _LINK.search(paragraph.text):
            entry.fields["url"] = link[2]
        title = _NUMBER.sub("", paragraph.text)
        title = _LINK.sub(lambda m: m[1] if m.start() < 4 else "", title)
        entry.fields["title"] = _NUMBER.sub("", title.strip("* "))
        entry.level = paragraph.level
    elif role != "other":
        text = paragraph.text
        if role == "authors":
            text = re.sub(r"^[Bb]y |(?<=[a-z])[\d*†]+", "", _LINK.sub(r"\1", text).strip("*_- "))
        elif links := _LINK.search(text):
            text = links[2] if role == "url" else links[1]
        entry.fields.setdefault(role, text)


def _role(found: list[Paragraph], index: int, entry: _Entry) -> str:
    paragraph = found[index]
    text = paragraph.text
    if paragraph.kind != "text":
        return paragraph.field or ("rule" if paragraph.kind == "rule" else "title")
    under_title = "title" in entry.fields and not entry.prose
    under_title = under_title and _list_heading(entry.fields["title"]) is None
    unlinked = re.sub(r"https?://\S+", "", _LINK.sub("", text))
    if unlinked != text and not re.search(r"\w", unlinked):
        link = _LINK.search(text)
        if (
            not link
            or len(link[1].split()) < 3
            or link[2][:4] != "http"
            or "](" in text[link.end() :]
        ):
            return "url" if "title" in entry.fields and "url" not in entry.fields else "other"
    following = found[index + 1] if index + 1 < len(found) else None
    if under_title and len(text) < 60 and _YEAR.search(text) and len(text.split()) < 6:
        return "venue" if re.search("[A-Za-z]", text) else "year"
    if under_title and "authors" not in entry.fields and is_names(_LINK.sub(r"\1", text)):
        sure = re.search("[,;]| and ", text) or len(text.split()) <= 3
        if sure and not _NUMBER.match(text):
            return "authors"
    before_label = following is not None and following.field in ("abstract", "authors")
    if _is_prose(text) and not (before_label and not entry.fields and len(text) < 200):
        before_names = following and "," in following.text and is_names(following.text)
        if not (before_names and len(text) < 250):
            return "prose"
    if entry.prose and entry.prose[-1].block == paragraph.block and not following:
        return "prose"
    if entry.prose and entry.prose[-1].block == paragraph.block and text[-1] in ".。":
        return "prose"
    if under_title and len(entry.fields) > 1 and found[index - 1].block == paragraph.block:
        return "loose"
    if under_title and entry.level and following and following.kind != "heading":
        is_subtitle = entry.level > 1 and not _NUMBER.match(text) and text[0] != "*"
        return "loose" if is_subtitle else "title"
    return "title"


def _is_prose(text: str) -> bool:
    width = width_of(text)
    if width > 250:
        return True
    if re.search(r"[a-z)%][.!?] [A-Z].*[.!?]$|。", text) and not is_title_case(text):
        return True
    ends = text.rstrip("\"”')*_")[-1:] in (".", "!")
    return ends and len(text.split()) >= 4 and not is_title_case(text)
