"""A paper's PDF: its title and abstract, found by the layout of the first pages."""

import io
import logging
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from rag.errors import InputError
from rag.readers import limits
from rag.readers.paragraphs import is_title_case
from rag.readers.publication import arxiv_id_in
from rag.readers.records import Record, Records

_PAGES = 3  # a cover sheet may come first
_HEADING = re.compile(
    r"(?:A ?(?:b ?s ?t ?r ?a ?c ?t|B ?S ?T ?R ?A ?C ?T)|a b s t r a c t|abstract$|摘 ?要|S(?:ummary"
    r"|UMMARY)(?=$|[:.]))(?:\s*[:：.—–-]+\s*|\s*$|\s+(?=[A-Z\u4e00-\u9fff]))"
)
_AFTER = re.compile(
    r"(?:(?:1|I)\.?\s*)?(?:I ?ntroduction|I ?NTRODUCTION)\s*$|(?:1|I)\.? +[A-Z][\w ]{3,40}$"
    r"|(?i:key ?words?|index terms|ccs concepts|acm reference|categories and subject|pacs|jel "
    r"|msc ?\d*:|(?:\d+ )?mathematics subject|additional key words)|Contents$|DOI:|©|关 ?键 ?词"
)
_SECTION = re.compile(r"(?i:background|objectives?|methods?|results|findings|conclusions?)\b")
_COMPOUND = re.compile(
    r"(?i)^(?:non|self|cross|well)-|-(?:based|driven|aware|free|level|specific|dimensional|scale)$"
)
_ACCENTS = {"´": "\u0301", "¨": "\u0308", "ˆ": "\u0302", "ˇ": "\u030c", "˜": "\u0303"}

logging.getLogger("pdfminer").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class _Line:
    text: str
    size: float
    left: float
    right: float
    top: float  # down from the top of the page


def read_pdf(data: bytes) -> Records:
    _check_unpacked_size(data)
    try:
        pages = list(_pages(data))
    except Exception as error:  # pdfminer raises many kinds on a damaged file
        raise InputError("the PDF is damaged or needs a password. Save it again.") from error
    if not any(lines for lines, _ in pages):
        raise InputError("the PDF holds no text; it may be a scan. Run text recognition on it.")
    for find in (_under_heading, _first_paragraph):
        for number, (lines, margin) in enumerate(pages[: _PAGES if find is _under_heading else 1]):
            if body := find(lines):
                words = " ".join(line.text for page, _ in pages for line in page)
                above = [line for line in lines if line.top < body[0].top]
                title = _title(above, body[0].size) or _title(pages[0][0], body[0].size)
                abstract = _HEADING.sub("", _joined(body, words), 1) if _headed(body) else ""
                yield Record(
                    f"page {number + 1}",
                    {
                        "title": _joined(title, words),
                        "abstract": abstract or _joined(body, words),
                        **_arxiv_stamp(margin),
                    },
                )
                return
    raise InputError("no abstract was found on the PDF's first pages. Add it as text instead.")


def _headed(body: list[_Line]) -> bool:
    return bool(_HEADING.match(body[0].text))


def _arxiv_stamp(margin: str) -> dict[str, str]:
    """arXiv prints the id up the margin, where it is read letter by letter."""
    arxiv_id = arxiv_id_in(margin)
    if not arxiv_id or not arxiv_id[0].isdigit():
        return {}
    return {"arxiv_id": arxiv_id, "year": f"20{arxiv_id[:2]}"}


def _check_unpacked_size(data: bytes) -> None:
    """pdfminer unpacks a stream whole, however large it turns out."""
    for start in re.finditer(rb"(?<!end)stream\r?\n", data):
        unpacker, size = zlib.decompressobj(), 0
        with suppress(zlib.error):
            for at in range(start.end(), len(data), 8192):
                size += len(unpacker.decompress(data[at : at + 8192]))
                limits.check_size(size)
                if unpacker.eof:
                    break


def _pages(data: bytes) -> Iterator[tuple[list[_Line], str]]:
    from pdfminer.converter import PDFPageAggregator
    from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
    from pdfminer.pdfpage import PDFPage

    resources = PDFResourceManager()
    device = PDFPageAggregator(resources)
    for page in PDFPage.get_pages(io.BytesIO(data), maxpages=_PAGES):
        PDFPageInterpreter(resources, device).process_page(page)
        layout = device.get_result()
        letters = list(_letters(layout))
        level = [letter for letter in letters if abs(letter.matrix[0]) > abs(letter.matrix[1])]
        turned = (letter for letter in letters if abs(letter.matrix[0]) <= abs(letter.matrix[1]))
        lines = [_line(run, layout.height) for run in _runs(level)]
        yield [line for line in lines if line.text], "".join(letter.get_text() for letter in turned)


def _letters(container: Any) -> Iterator[Any]:
    from pdfminer.layout import LTChar, LTContainer

    for item in container:
        if isinstance(item, LTChar):
            yield item
        elif isinstance(item, LTContainer):
            yield from _letters(item)


def _runs(letters: list[Any]) -> Iterator[list[Any]]:
    """Letters in the order drawn, cut where a line ends. Raised and lowered ones stay in theirs."""
    run: list[Any] = []
    for letter in letters:
        if run:
            size = max(letter.size, run[-1].size)
            step = letter.x0 - run[-1].x1
            if abs(letter.matrix[5] - run[-1].matrix[5]) > 0.85 * size or abs(step) > 2.5 * size:
                yield run
                run = []
        run.append(letter)
    if run:
        yield run


def _line(run: list[Any], page_height: float) -> _Line:
    text = run[0].get_text() + "".join(
        (" " if letter.x0 - last.x1 > 0.13 * max(letter.size, last.size) else "")
        + letter.get_text()
        for last, letter in pairwise(run)
    )
    text = re.sub(r"([´¨ˆˇ˜])([A-Za-z])", lambda m: m[2] + _ACCENTS[m[1]], text)
    size = Counter(round(letter.size, 1) for letter in run).most_common(1)[0][0]
    baseline = Counter(round(letter.matrix[5]) for letter in run).most_common(1)[0][0]
    text = " ".join(re.sub(r"\(cid:\d+\)", " ", text).split())
    return _Line(text, size, run[0].x0, run[-1].x1, page_height - baseline)


def _under_heading(lines: list[_Line]) -> list[_Line]:
    for heading in lines:
        if match := _HEADING.match(heading.text):
            if match.end() < len(heading.text):
                body = _column(lines, heading)
            else:
                near = [
                    line
                    for line in lines
                    if line is not heading
                    and -2 <= line.top - heading.top < 6 * heading.size
                    and line.right > heading.left
                ]
                under = [line for line in near if line.left < heading.right]
                body = _column(lines, min(under or near, key=lambda line: line.top)) if near else []
            if sum(len(line.text) for line in body) > 60:
                return body
    return []


def _first_paragraph(lines: list[_Line]) -> list[_Line]:
    """For journals that print no heading: the first prose under a title, before any section."""
    for line in sorted(lines, key=lambda line: (line.top, line.left)):
        if _AFTER.match(line.text) and not line.text.startswith(("DOI", "©")):
            break
        if len(line.text) > 40 and not is_title_case(line.text) and "@" not in line.text:
            body = _column(lines, line)
            text = " ".join(line.text for line in body)
            titled = _title([other for other in lines if other.top < line.top], line.size)
            plain_words = len(re.findall(r"\b[a-z]+\b", text)) > 0.6 * len(text.split())
            if titled and plain_words and 250 < len(text) < 3500 and ". " in text:
                return body
    return []


def _column(lines: list[_Line], first: _Line) -> list[_Line]:
    """The lines that run on below `first` in its column, up to the next section."""
    below = sorted(
        (line for line in lines if line.top > first.top + 2),
        key=lambda line: (line.top, line.left),
    )
    body, left, right, leading = [first], first.left, first.right, 0.0
    for line in below:
        if line.left >= right or line.right <= left:
            continue
        last = body[-1]
        gap = line.top - last.top
        finished = last.text[-1] in ".!?。" or last.right < right - 4 * last.size
        resized = abs(line.size - last.size) > 0.6
        if resized and len(line.text) < 4 and gap < 1.5 * last.size and line.size < last.size:
            continue  # part of a formula
        subheading = len(line.text) < 40 and line.text[-1] not in ".。"
        apart = leading and gap > 1.3 * leading
        if _AFTER.match(line.text) or gap > (2.1 * leading or 3 * last.size):
            break
        changed = resized or line.left < left - 2 * last.size or (apart and subheading)
        if finished and changed and not _SECTION.match(line.text):
            break
        leading = leading or max(gap, last.size)
        left, right = min(left, line.left), max(right, line.right)
        body.append(line)
    return body


def _title(lines: list[_Line], body_size: float) -> list[_Line]:
    worded = [line for line in lines if len(line.text) > 3 and not _HEADING.fullmatch(line.text)]
    for size in sorted({line.size for line in worded if line.size > body_size + 0.5}, reverse=True):
        first = min((line for line in worded if line.size == size), key=lambda line: line.top)
        title = [first]
        for line in sorted(worded, key=lambda line: line.top):
            if 0 < line.top - title[-1].top < 2 * size and abs(line.size - size) < 0.06 * size:
                title.append(line)
        text = " ".join(line.text for line in title)
        masthead = re.search(r"(?i)^(?:the )?(?:\w+ )?journal of|^(?:\w+ )?article$", text)
        if not masthead and (" " in text or not text.isascii()):
            return title
    return []


def _joined(lines: list[_Line], words: str) -> str:
    """One text. A hyphen at a line's end stays if the paper spells the word so elsewhere."""

    def mended(match: re.Match[str]) -> str:
        first, second = match[1], match[2]
        if f"{first}{second}".lower() in words.lower():
            return first + second
        compound = "-" in first or not (second[0].islower() or first.isupper())
        elsewhere = f"{first}-{second}".lower() in words.lower()
        both_words = min(len(first), len(second)) > 3 and all(
            re.search(rf"(?<!- )\b{re.escape(half)}\b(?!- )", words, re.I)
            for half in (first, second)
        )
        keep = compound or elsewhere or both_words or _COMPOUND.search(f"{first}-{second}")
        return f"{first}-{second}" if keep else first + second

    text = re.sub(r"([\w-]+)-\n(\w+)", mended, "\n".join(line.text for line in lines))
    return re.sub(r"(?<=[\u3000-\u9fff，])\n", "", text).replace("\n", " ").rstrip("∗*†‡ ")
