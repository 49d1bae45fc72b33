"""A conversation as Markdown, and files bundled for one download."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from zipfile import ZIP_DEFLATED, ZipFile

from rag.answer import Answer, Block, Chart, Line, Part
from rag.display import footnotes, reading_of, reference
from rag.library.export import citation_keys, export
from rag.text.formulas import formula_spans
from ui.web.conversations import Turn
from ui.web.markup import runs

_SPECIAL = re.compile(r"[\\`*_\[\]<>|$~&]|^[#+=-]|(?<=^\d)[.)]|(?<=^\d\d)[.)]|:(?=//)")
# A reader that knows no formulas sees their text as Markdown.
_UNSAFE_IN_FORMULA = re.compile(r"<[A-Za-z/!?]|\]\s*[(\[:]|`|://")


def zipped(files: Mapping[str, str]) -> bytes:
    archive = io.BytesIO()
    with ZipFile(archive, "w", ZIP_DEFLATED) as bundle:
        for name, text in files.items():
            bundle.writestr(name, text)
    return archive.getvalue()


def conversation_files(turns: Sequence[Turn]) -> dict[str, str]:
    answers = [turn.answer for turn in turns if turn.answer]
    papers = list({paper.id: paper for answer in answers for paper in answer.sources}.values())
    keys = citation_keys(papers)
    sections = []
    for turn in turns:
        sections.append(f"## {_text(turn.question)}")
        if turn.answer:
            sections += _answer(turn.answer, keys)
        if turn.error or not turn.finished:
            sections.append(f"*{_text(turn.error or 'Stopped before the answer was complete.')}*")
    return {
        "conversation.md": "\n\n".join(sections) + "\n",
        "conversation.bib": export(papers, "bibtex"),
    }


def _answer(answer: Answer, keys: Mapping[str, str]) -> Iterator[str]:
    yield from (f"*{_text(line)}*" for line in reading_of(answer))
    for style, run in runs(answer.blocks):
        start = {"bullet": "- ", "numbered": "1. ", "heading": "### "}.get(style, "")
        between = "\n" if style in ("bullet", "numbered") else "\n\n"
        yield between.join(start + _block(block) for block in run)
    if answer.sources:
        yield "Sources:"
        yield "\n".join(
            f"- \\[{number}\\] {_text(reference(paper))} (`{keys[paper.id]}`)"
            for number, paper in enumerate(answer.sources, 1)
        )
    yield from (f"> {_text(line)}" for line in footnotes(answer))


def _block(block: Block) -> str:
    if isinstance(block, Line):
        return " ".join(map(_part, block.parts))
    if isinstance(block, Chart):
        rows = [(b.label, f"{b.share:.1%}", f"{b.count:,} of {b.total:,}") for b in block.bars]
        return _table((block.title, "Share", "Papers"), rows)
    return _table(block.header, block.rows)


def _table(header: Sequence[str], rows: Sequence[Sequence[Part]]) -> str:
    def line(cells: Sequence[Part]) -> str:
        texts = (re.sub(r"(?<!\\)\|", r"\\vert ", _part(cell)) for cell in cells)
        return f"| {' | '.join(texts)} |"

    return "\n".join([line(header), "|" + " --- |" * len(header), *map(line, rows)])


def _part(part: Part) -> str:
    if isinstance(part, str):
        return _text(part)
    if part.verdict != "supported":
        return _text(str(part))
    return f"{_text(part.text)} " + "".join(f"\\[{number}\\]" for number in part.citations)


def _text(text: str) -> str:
    text = " ".join(text.split())
    pieces, done = [], 0
    for start, end in formula_spans(text):
        if not _UNSAFE_IN_FORMULA.search(text[start:end]):
            pieces += [_SPECIAL.sub(r"\\\g<0>", text[done:start]), text[start:end]]
            done = end
    return "".join(pieces) + _SPECIAL.sub(r"\\\g<0>", text[done:])
