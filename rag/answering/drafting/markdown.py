"""Cuts a streamed Markdown reply into plain sentences, each as soon as it is whole."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rag.answering.drafting.citations import MARK, mark_citations, marked_sentences, take_citations
from rag.paper import Paper
from rag.text.formulas import formula_spans

Style = Literal["paragraph", "heading", "bullet", "numbered"]

_STYLES: list[tuple[Style, re.Pattern[str]]] = [
    ("heading", re.compile(r"#{1,6}\s+|(?=\*\*[^*]+(?<![.!?])\*\*:?\s*$)")),
    ("bullet", re.compile(r"[-*+•]\s+")),
    ("numbered", re.compile(r"\(?\d{1,2}[.)]\s+")),
]
_DECORATION = re.compile(r"(?:```|~~~)[\w+-]*|[-=*_|:\s]*|\[\^?\d+\]:\s*\S+://\S*")
_INLINE = [
    (re.compile(r"!\[[^\]]*\]\([^)]*\)"), ""),
    (re.compile(r"\[([^\]]*[^\W\d][^\]]*)\]\((?:\w+:|/|#)[^)]*\)"), r"\1"),
    (re.compile(r"</?(?:b|i|em|strong|p|br|ul|ol|li|code|sup|h\d) ?/?>"), ""),
    (
        re.compile(r"(?<![\w*])(\*{1,3}|_{1,3})(?=[^\s*_])(.{1,600}?)(?<=\S)\1(?![A-Za-z0-9*])"),
        r"\2",
    ),
    (re.compile(r"`+|[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069]"), ""),
]
_LATEX_FORMULA = re.compile(r"\\\(\s*(.+?)\s*\\\)")
_FINISHED = re.compile(r"(?:(?<!\d)\.|[!?。])[\"”’)*]*(?:\s*\[[\d, ]+\]\.?)*\s*$")
_LOOKAHEAD = 20  # characters of the next sentence; by then a late citation has arrived


@dataclass(frozen=True)
class Sentence:
    text: str
    cited: tuple[int, ...]
    line: int  # the same for all sentences of one paragraph or item
    style: Style


class ReplyReader:
    def __init__(self, papers: Sequence[Paper]) -> None:
        self._papers = papers
        self._open = ""  # the line that is still arriving
        self._line = 0
        self._given = 0  # of its sentences
        self._columns: list[str] = []

    def feed(self, piece: str) -> Iterator[Sentence]:
        *whole, self._open = (self._open + piece).split("\n")
        for line in whole:
            yield from self._read(line, ended=True)
            self._line, self._given = self._line + 1, 0
        yield from self._read(self._open, ended=False)

    def finish(self, *, cut_short: bool) -> Iterator[Sentence]:
        """A sentence that was cut off is left out: half of it may say something else."""
        last = list(self._read(self._open, ended=True))
        yield from last[:-1] if cut_short and not _FINISHED.search(self._open) else last

    def _read(self, line: str, *, ended: bool) -> Iterator[Sentence]:
        line = line.strip().lstrip("> ")
        if _DECORATION.fullmatch(line) or (line[0] in "|#" and not ended):
            return
        style: Style
        if line.startswith("|"):
            style, parts = "bullet", self._cells(line)
        else:
            self._columns = []
            style, line = _style(line)
            parts = marked_sentences(self._plain(line))
        if not ended:
            parts = parts[: -1 if parts and len(parts[-1]) > _LOOKAHEAD else -2]
            if _is_open(" ".join(parts)):
                return
        for part in parts[self._given :]:
            self._given += 1
            text, cited = take_citations(part)
            if any(map(str.isalnum, text)):
                yield Sentence(text, cited, self._line, style)

    def _cells(self, line: str) -> list[str]:
        """A cell means little alone, so each is said with its row's and its column's name."""
        cells = [self._plain(cell.strip()) for cell in line.strip("|").split("|")]
        if not self._columns:
            self._columns = cells
            return []
        marks = "".join(re.findall(MARK, "".join(cells)))
        columns = [*self._columns[1:], *[""] * len(cells)]
        return [
            f"{cells[0]}{f', {column}' if column else ''}: {cell.rstrip('.')}{marks}."
            for column, cell in zip(columns, cells[1:], strict=False)
            if any(map(str.isalnum, cell))
        ] or cells[:1]

    def _plain(self, text: str) -> str:
        text = mark_citations(_LATEX_FORMULA.sub(r"$\1$", text), self._papers)
        for pattern, replacement in _INLINE:
            formulas = formula_spans(text)
            for match in reversed(list(pattern.finditer(text))):
                if not any(start <= match.start() < end for start, end in formulas):
                    text = text[: match.start()] + match.expand(replacement) + text[match.end() :]
        return " ".join(text.replace("**", "").split())


def _style(line: str) -> tuple[Style, str]:
    for style, pattern in _STYLES:
        if match := pattern.match(line):
            return style, line[match.end() :]
    return "paragraph", line


def _is_open(text: str) -> bool:
    """Whether a formula or a link may still close, and so move the ends of sentences."""
    dollars = len(re.findall(r"\$(?!\d+[ ,.])", text))
    return dollars % 2 == 1 or "\\(" in text or text.count("[") > text.count("]")
