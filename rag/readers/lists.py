"""Plain-text and Markdown lists of abstracts, with or without titles and `Abstract:` labels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from rag.readers.paragraphs import Paragraph, is_names, is_title_case, paragraphs, width_of
from rag.readers.publication import venue_and_year
from rag.readers.records import Record, Records, Skipped
from rag.text.clean import clean
from rag.text.formulas import replace_formulas
from rag.text.sentences import sentences

_SHORTEST_BARE_ABSTRACT = 80  # with no title or label, anything shorter is taken for a note
_LONGEST_JOINED_ABSTRACT = 3000  # more than this under one heading is several abstracts

_NUMBER = re.compile(r"^(?:\[\d+\]|\d{1,4}(?:[.)](?!\d)|、)|[-*+•](?= )|(?i:paper) \d+[:.])\s*")
_COUNTER = re.compile(r"\D{0,10}\d+\W*")  # "Paper 3", above the real title
_UNKNOWN_LABEL = re.compile(r"[-* ]*[\w ]{1,25}\**[:：]")
_WORD = re.compile(r"""[("“*]*[^\W\d_][\w'’–-]*[)"”*.,;:?!]*|.*[^\x00-\u2fff].*""")
_LINK = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\(([^()\s]*)\)")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_LIST_WORDS = re.compile(
    r"\b(?:accepted|papers?|abstracts|list|reading|posters?|orals?|spotlights?|proceedings|main"
    r"|track|conference|selected|all|my|of|from|at|the|part \d+)\b"
    r"|论文|列表|摘要|接收|录用|合集|年",
    re.IGNORECASE,
)


@dataclass
class _Entry:
    line: int
    level: int = 0  # of the heading that opened it
    fields: dict[str, str] = field(default_factory=dict)
    prose: list[Paragraph] = field(default_factory=list)
    marked: bool = False  # its title stands in a heading or after a label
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
        edition = _list_heading(title) if only_title else None
        several = _are_several(entry, [abstract for _, abstract in abstracts])
        parts = any(_UNKNOWN_LABEL.match(abstract) for _, abstract in abstracts[1:2])
        covers_many = (
            len(abstracts) > 1 and not parts if titled == 1 else several and len(abstracts) > 2
        )
        if edition is not None or (only_title and covers_many):
            context, entry.fields = edition or context, {}
        elif only_title and not entry.prose and _heads_others(entries, index):
            continue
        if "title" in entry.fields or entry.labelled:
            own = abstracts[0][1] if several else " ".join(part.text for part in entry.prose)
            own = own if entry.labelled or _is_mostly_words(own) else ""
            yield Record(f"line {entry.line}", _with(context, entry.fields, own))
            for line, abstract in abstracts[1:] if several else ():
                yield Record(f"line {line}", _with(context, {}, abstract))
        else:
            for line, abstract in abstracts:
                if width_of(abstract) < _SHORTEST_BARE_ABSTRACT:
                    yield Skipped(f"line {line}", f"too short for an abstract (“{abstract}”)")
                elif not _is_mostly_words(abstract):
                    yield Skipped(f"line {line}", "code or data, not an abstract")
                else:
                    yield Record(f"line {line}", _with(context, entry.fields, abstract))
            if not abstracts:  # `Venue:` and `Year:` lines at the top hold for all that follow
                context |= {k: v for k, v in entry.fields.items() if k in ("venue", "year")}
        for paragraph in entry.loose:
            yield Skipped(f"line {paragraph.line}", f"not an abstract (“{paragraph.text[:60]}”)")


def _is_mostly_words(text: str) -> bool:
    tokens = replace_formulas(text, lambda _: "formula").split()
    worded = [token for token in tokens if _WORD.fullmatch(token)]
    return len(worded) >= len(tokens) / 2 and (len(tokens) > 3 or not text.isascii())


def _are_several(entry: _Entry, texts: list[str]) -> bool:
    """Whether the paragraphs under one title are whole abstracts, rather than parts of one."""
    if len(texts) < 2 or any(len(text) < 500 or _UNKNOWN_LABEL.match(text) for text in texts[1:]):
        return False
    return not (entry.marked or entry.labelled) or sum(map(len, texts)) > _LONGEST_JOINED_ABSTRACT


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
    size = 0
    for paragraph in entry.prose:
        last = groups[-1][-1] if groups else None
        if last and last.block == paragraph.block and not _NUMBER.match(paragraph.text):
            short = min(width_of(last.text), width_of(paragraph.text)) < 200
            if short or (by_block and size + len(paragraph.text) < _LONGEST_JOINED_ABSTRACT):
                groups[-1].append(paragraph)
                size += len(paragraph.text)
                continue
        groups.append([paragraph])
        size = len(paragraph.text)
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
            repeated = repeated and not _COUNTER.fullmatch(entry.fields["title"])
        opens = role == "title" and bool(entry.prose)
        if paragraph.kind == "field" and entry.fields.keys() == {"title"} and not entry.prose:
            opens = _list_heading(entry.fields["title"]) is not None and not labelled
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
        entry.fields["title"] = re.sub(r'^"([^"]*)"$', r"\1", _NUMBER.sub("", title.strip("* ")))
        entry.level = paragraph.level
        entry.marked = paragraph.kind != "text" and _list_heading(entry.fields["title"]) is None
    elif role != "other":
        text = paragraph.text
        if role == "authors":
            text = re.sub(r"^[Bb]y |(?<=[a-z])[\d*†]+", "", _LINK.sub(r"\1", text).strip("*_-[] "))
        elif links := _LINK.search(text):
            text = links[2] if role == "url" else links[1]
        entry.fields.setdefault(role, text)


def _role(found: list[Paragraph], index: int, entry: _Entry) -> str:
    """The field that a paragraph fills, or "prose", "rule", "loose" or "other"."""
    paragraph = found[index]
    text = paragraph.text
    following = found[index + 1] if index + 1 < len(found) else None
    if paragraph.kind != "text":
        return paragraph.field or ("rule" if paragraph.kind == "rule" else "title")
    if _is_only_links(text):
        return "url" if "title" in entry.fields and "url" not in entry.fields else "other"
    if following and following.field == "title" and _COUNTER.fullmatch(text):
        return "other"
    title = entry.fields.get("title")
    if title is not None and not entry.prose and _list_heading(title) is None:
        return _role_under_title(paragraph, following, entry)
    if _is_prose(text) and not _is_title_by_position(paragraph, following, entry):
        return "prose"
    same_block = bool(entry.prose) and entry.prose[-1].block == paragraph.block
    if entry.marked and (entry.labelled or entry.level > 1):
        if _UNKNOWN_LABEL.match(text) and not text.endswith("."):
            return "loose"
        return "prose" if same_block or _NUMBER.match(text) or text[-1] in ".:" else "loose"
    return "prose" if same_block and (not following or not following.text) else "title"


def _role_under_title(paragraph: Paragraph, following: Paragraph | None, entry: _Entry) -> str:
    text = paragraph.text
    if len(text) < 60 and _YEAR.search(text) and len(text.split()) < 6:
        return "venue" if re.search("[A-Za-z]", text) else "year"
    if "authors" not in entry.fields and not _NUMBER.match(text):
        several = re.search("[,;]| and ", text)
        if is_names(_LINK.sub(r"\1", text)) and (several or len(text.split()) <= 3):
            return "authors"
    if _is_prose(text):
        return "prose"
    is_aside = len(entry.fields) > 1 or entry.level > 1 or (entry.marked and not entry.level)
    is_listed = _NUMBER.match(text) or text.startswith("**")
    return "loose" if is_aside and not is_listed and following else "title"


def _is_title_by_position(paragraph: Paragraph, following: Paragraph | None, entry: _Entry) -> bool:
    """Whether a line that reads like a sentence is a title, as what follows it shows."""
    if not following or len(paragraph.text) > 250 or entry.marked:
        return False
    several_names = "," in following.text and is_names(following.text)
    if several_names or following.field in ("abstract", "authors"):
        return True
    opens_block = paragraph.line == paragraph.block
    one_sentence = len(sentences(_NUMBER.sub("", paragraph.text))) == 1
    return opens_block and one_sentence and following.kind == "text" and len(following.text) > 400


def _is_only_links(text: str) -> bool:
    """True of `[PDF](...) | [code](...)`, but not of a title that is a link."""
    rest = re.sub(r"https?://\S+", "", _LINK.sub("", text))
    if rest == text or re.search(r"\w", rest):
        return False
    links = _LINK.findall(text)
    return len(links) != 1 or len(links[0][0].split()) < 3 or not links[0][1].startswith("http")


def _is_prose(text: str) -> bool:
    width = width_of(text)
    if width > 250:
        return True
    if re.search(r"[a-z)%][.!?] [A-Z].*[.!?]$|。", text) and not is_title_case(text):
        return True
    ends = text.rstrip("\"”')*_")[-1:] in (".", "!")
    return ends and len(text.split()) >= 4 and not is_title_case(text)
