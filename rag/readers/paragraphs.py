"""The lines of a plain-text or Markdown list, joined into headings, fields and paragraphs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median_high
from typing import Literal

from rag.readers.fields import field_named, plain_name
from rag.text.clean import clean

_WIDEST_WRAP = 200
_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_RULE = re.compile(r"([-=*_~\\#] ?)\1{2,}[-=*_~]?|\\\\(?: \(.*\))?|```\w*")
_LABEL = re.compile(r"(?:[-*+•]\s+|\[?\d+[.)\]]\s*)?[*_]*([^:：*_]{1,30})[*_]*\s*[:：][*_]*\s*(.*)")
_NUMBERED = re.compile(r"(?:\[\d+\]|\d{1,4}[.)、]|[-*+•])\s")
_QUOTED_BIBTEX = re.compile(r"```\w*\n\s*@\w+\{(?:[^`]|`(?!``)){0,5000}```")
_TAGS = re.compile(r"</?(?:details|summary|br|p|div|b|strong)\s*/?>|^(?:>\s?)+")
_OTHER_LABELS = re.compile(
    r"(?:author|index)?keywords?|indexterms|comments?|subjects?|categories|tldr|tags?|pmc?id|id"
    r"|pdf|code|decision|status|session|track|type|documenttype|affiliations?|authorinformation"
    r"|publisher|pages|volume|issue|is[sb]n|language|source|notes?|journalref|primaryarea|ratings?"
    r"|conflictofintereststatement|publicationstage|openaccess|关键词"
)
_BILINGUAL = re.compile(r"[A-Za-z]+-(?:[\u4e00-\u9fff]+|DOI)")  # CNKI
_PARTICLES = re.compile(r"and|van|von|de[lnr]?|d[aiu]|l[ae]|dos|et|al\.?|&")


@dataclass
class Paragraph:
    line: int
    block: int  # paragraphs with no blank line between them share it
    kind: Literal["heading", "rule", "field", "text"]
    text: str
    field: str = ""  # "other" for a label that names nothing a paper holds
    level: int = 0


Block = list[tuple[int, str]]  # numbered lines with no blank one between them


def paragraphs(text: str) -> Iterator[Paragraph]:
    text = _QUOTED_BIBTEX.sub(lambda match: "\n" * match[0].count("\n"), text)
    blocks: list[Block] = [[]]
    for number, line in enumerate(text.split("\n"), 1):
        if line := _TAGS.sub("", line.strip()).strip():
            row = re.fullmatch(r"([^\t]{15,250})\t+([^\t]{200,})", line)  # title, tab, abstract
            blocks[-1] += [(number, cell) for cell in (row.groups() if row else [line])]
        elif blocks[-1]:
            blocks.append([])
    widths = [_wrap_width(block) for block in blocks]
    known = [width for width in widths if width]
    widest = max((width_of(line) for block in blocks for _, line in block), default=0)
    usual = median_high(known) if known else (widest if widest <= _WIDEST_WRAP else None)
    for block, width in zip(blocks, widths, strict=True):
        yield from _joined(block, width or usual)


def _wrap_width(block: Block) -> int | None:
    """The width that the block was wrapped to, if most of its lines are about equally long."""
    widths = sorted(width_of(line) for _, line in block)
    if len(widths) < 4:
        return None
    typical = widths[len(widths) * 3 // 4 - 1]
    if not 30 < typical <= _WIDEST_WRAP or widths[len(widths) // 2 - 1] < 0.7 * typical:
        return None
    if widths[-1] > 2 * _WIDEST_WRAP and len(widths) < 10:  # short fields over one long line
        return None
    return max(width for width in widths if width <= 1.12 * typical)


def width_of(text: str) -> int:
    """Length in columns: a Chinese character takes two, and says as much as several letters."""
    return len(text) if text.isascii() else len(text) + len(re.findall("[\u3000-\u9fff]", text))


def is_title_case(text: str) -> bool:
    words = re.findall(r"(?<![\w-])[^\W\d_]{4,}", text)
    return bool(words) and sum(word[0].isupper() for word in words) >= 0.8 * len(words)


def is_names(text: str) -> bool:
    """Whether the text is nothing but people's names."""
    names = re.split(r"[,;·，、]| and ", re.sub(r"\([^()]*\)|[\d*†‡_]|^[Bb]y ", "", text))
    words = [name.split() for name in names if name.strip()]
    if re.fullmatch(r"(?:[\u4e00-\u9fff]{2,3}(?:[,;，、 ]+|$))+", text):
        return True
    odd = sum(
        len(name) > 5 or not all(word[0].isupper() or _PARTICLES.fullmatch(word) for word in name)
        for name in words
    )
    return bool(words) and odd <= len(words) // 6 and not re.search(r"[:?]", text)


def _joined(block: Block, width: int | None) -> Iterator[Paragraph]:
    found: list[Paragraph] = []
    lines: list[list[str]] = []
    for number, line in block:
        paragraph = _classified(number, block[0][0], line)
        last = found[-1] if found else None
        if last and paragraph.kind == "rule" and line[0] in "=-" and _is_underlined(found, lines):
            last.kind, last.level = "heading", 1 if line[0] == "=" else 2
        elif (last and paragraph.kind == "text" and _runs_on(last, lines[-1], line, width)) or (
            last and _is_wrapped_prose(last, lines[-1], paragraph, line)
        ):
            lines[-1].append(line)
        else:
            found.append(paragraph)
            lines.append([line])
    for paragraph, (_, *rest) in zip(found, lines, strict=True):
        joined = "\n".join([paragraph.text, *rest])
        # A line that was broken after a hyphen, or within Chinese, had no space there.
        joined = re.sub(r"(?<=\w-)\n(?!(?:and|or|to)\b)|(?<=[\u3000-\u9fff，；])\n", "", joined)
        paragraph.text = joined.replace("\n", " ").strip()
        yield paragraph


def _is_underlined(found: list[Paragraph], lines: list[list[str]]) -> bool:
    return len(found) == len(lines[0]) == 1 and found[0].kind == "text" and len(lines[0][0]) < 200


def _is_wrapped_prose(last: Paragraph, lines: list[str], this: Paragraph, line: str) -> bool:
    """Whether a line that looks like a label (`code: ...`) is the middle of a sentence."""
    in_prose = last.kind == "text" or last.field == "abstract"
    unfinished = len(lines) > 1 and lines[-1][-1] not in ".!?。"
    return in_prose and unfinished and this.kind == "field" and line[0].islower()


def _classified(number: int, block: int, line: str) -> Paragraph:
    if _RULE.fullmatch(line):
        return Paragraph(number, block, "rule", "")
    heading = _HEADING.match(line)
    words = heading[2].rstrip("# ") if heading else line
    if len(words) < 20 and plain_name(words) in ("abstract", "摘要"):
        return Paragraph(number, block, "field", "", "abstract")
    if (label := _LABEL.match(words)) and not label[2].startswith("//"):
        name = plain_name(label[1]).rstrip("0123456789")
        field = field_named(name) if len(name) > 2 or not name.isascii() else None
        field = "abstract" if field == "prose" else field
        if field or _OTHER_LABELS.fullmatch(name) or _BILINGUAL.fullmatch(label[1]):
            return Paragraph(number, block, "field", label[2], field or "other")
    if heading:
        if plain_name(words[:50]) in ("authors", "author"):
            return Paragraph(number, block, "field", "", "authors")
        return Paragraph(number, block, "heading", words, level=len(heading[1]))
    return Paragraph(number, block, "text", line)


def _first_word(line: str) -> str:
    return line[0] if "\u3000" <= line[0] <= "\u9fff" else line.split(maxsplit=1)[0]


def _runs_on(last: Paragraph, lines: list[str], line: str, width: int | None) -> bool:
    """Whether the line carries on the paragraph before it."""
    previous = lines[-1]
    if last.kind in ("heading", "rule") or (last.kind == "field" and not last.text):
        return False
    if last.field in ("url", "doi", "year", "date", "arxiv_id") or line.startswith(
        ("- **", "* **")
    ):
        return False
    if previous.endswith("**") and lines[0].lstrip("0123456789.-) ").startswith("**"):
        return False
    if re.match(r"[a-z]+\b(?!://)", line):
        return True
    if width is None or width_of(line) > 2 * _WIDEST_WRAP:
        return False
    if _NUMBERED.match(line) and _NUMBERED.match(lines[0]):
        number, opening = (re.sub(r"\d+", "", text.split()[0]) for text in (line, lines[0]))
        if number == opening and (len(lines) == 1 or previous[-1] in ".!?。"):
            return False
    reach = width_of(previous) + 1 + width_of(_first_word(line))
    if last.kind == "field" or len(lines) > 3 or previous[-1] == ",":
        return reach > 0.85 * width or previous[-1] == ","
    so_far = clean(" ".join(lines))
    if _are_several_names(line) and not _are_several_names(so_far) and len(so_far) < 250:
        return False
    if is_title_case(so_far):  # a title, or names, may happen to fill its line
        opens_prose = not is_title_case(line) and width_of(line) > 0.7 * width and line[0].isupper()
        full = reach > (0.85 * width if _are_several_names(so_far) else width - 3)
        return full and not opens_prose and "://" not in line
    return reach > 0.85 * width


def _are_several_names(text: str) -> bool:
    return is_names(text) and bool(re.match(r"[^,]+ [^,]+, [^,]+ ", text))
