"""Papers as BibTeX, RIS, CSV or JSON Lines."""

import csv
import hashlib
import io
import json
import re
from collections.abc import Callable, Iterable
from urllib.parse import quote

from rag.errors import InputError
from rag.paper import Paper
from rag.readers.records import DERIVED_TITLE_NOTE
from rag.text.formulas import plain
from rag.text.terms import STOP_WORDS, fold
from rag.text.typesetting import escape_signs, latex_escape

__all__ = ["FORMATS", "citation_keys", "export", "latex_escape"]

_MEETING = re.compile(
    r"(?i:proceedings of the (?!national|royal|ieee$)|conference|workshop|symposium|meeting"
    r"|findings of|advances in neural)|^(?:NeurIPS|NIPS|IC[A-Z]{2,4}|[A-Z]{0,2}(?<!T)ACL|EMNLP"
    r"|COL(?:ING|T|M)|CVPR|ECCV|AAAI|IJCAI|AISTATS|UAI|KDD|SIG[A-Z]+|CHI|CoRL|LREC)\b"
)
_SUFFIX = re.compile(r"(?:Jr|Sr|II|III|IV)\.?")


def export(papers: Iterable[Paper], format: str) -> str:
    if format not in FORMATS:
        raise InputError(f"There is no export format {format!r}. Use {', '.join(FORMATS)}.")
    return FORMATS[format](list(papers))


def citation_keys(papers: Iterable[Paper]) -> dict[str, str]:
    """Each paper's BibTeX key, by its id. A key is made from that paper alone."""
    return {paper.id: _key(paper) for paper in papers}


def _key(paper: Paper) -> str:
    family = re.sub("[^a-z]", "", fold(_name_parts(paper.authors[0])[0])) if paper.authors else ""
    words = re.findall("[a-z][a-z0-9]+", fold(plain(paper.title)))
    word = next((word for word in words if word not in STOP_WORDS), "paper")
    # The ending tells apart the papers that share an author, a year and a first word.
    identity = (paper.id or paper.abstract).encode("utf-8", "replace")
    return f"{family[:20]}{paper.year or ''}{word[:20]}-{hashlib.sha256(identity).hexdigest()[:6]}"


def _name_parts(name: str) -> tuple[str, ...]:
    """Family name, given names and suffix, as far as there are any."""
    words = name.split()
    suffix = [words.pop()] if len(words) > 2 and _SUFFIX.fullmatch(words[-1]) else []
    if len(words) < 2 or len(words) > 5 or "," in name or "and" in map(str.lower, words):
        return (name,)
    start = next((at for at, word in enumerate(words) if at and word.islower()), len(words) - 1)
    return (" ".join(words[start:]), " ".join(words[:start]), *suffix)


def _bibtex(papers: list[Paper]) -> str:
    return "\n".join(map(_bibtex_entry, papers))


def _bibtex_entry(paper: Paper) -> str:
    kind, venue_field = "misc", "howpublished"
    if paper.venue and paper.authors and paper.year:
        meeting = _MEETING.search(paper.venue)
        kind, venue_field = ("inproceedings", "booktitle") if meeting else ("article", "journal")
    title = latex_escape(paper.title)
    if title.startswith("\\"):  # BibTeX reads `{\` as one accented letter
        title = "{}" + title
    fields = {
        "title": f"{{{title}}}",  # the extra braces keep its capitals
        "author": " and ".join(map(_bibtex_name, paper.authors)),
        "key": "" if paper.authors else _key(paper),  # what styles sort by without an author
        venue_field: latex_escape(paper.venue or ""),
        "year": str(paper.year or ""),
        "doi": _address(paper.doi),
        "url": _address(paper.url),
        "eprint": _address(paper.arxiv_id),
        "archiveprefix": "arXiv" if paper.arxiv_id else "",
        "note": DERIVED_TITLE_NOTE if paper.title_derived else "",
        "title_derived": "true" if paper.title_derived else "",
        "abstract": escape_signs(paper.abstract),
    }
    # Some parsers take `@word{` for a new entry wherever it stands.
    lines = "".join(
        f"  {name} = {{{re.sub(r'@(?=[A-Za-z0-9_]* *[{(])', '{@}', value)}}},\n"
        for name, value in fields.items()
        if value
    )
    return f"@{kind}{{{_key(paper)},\n{lines}}}\n"


def _bibtex_name(name: str) -> str:
    family, *rest = map(latex_escape, _name_parts(name))
    return ", ".join([family, *reversed(rest)]) if rest else f"{{{family}}}"


def _address(address: str | None) -> str:
    return quote(address or "", safe="%/:?#[]@!&'()*+,;=<>", errors="replace")


def _ris(papers: list[Paper]) -> str:
    return "\n".join(map(_ris_record, papers))


def _ris_record(paper: Paper) -> str:
    kind = ("CPAPER" if _MEETING.search(paper.venue) else "JOUR") if paper.venue else "GEN"
    tags = [
        ("TY", kind),
        ("ID", _key(paper)),
        ("TI", paper.title),
        *(("AU", ", ".join(_name_parts(name))) for name in paper.authors),
        ("T2", paper.venue),
        ("PY", paper.year),
        ("DO", paper.doi),
        ("UR", paper.url),
        ("AN", paper.arxiv_id and f"arXiv:{paper.arxiv_id}"),
        ("N1", paper.title_derived and DERIVED_TITLE_NOTE),
        ("AB", paper.abstract),
    ]
    lines = [f"{tag}  - {' '.join(str(value).split())}\n" for tag, value in tags if value]
    return "".join(lines) + "ER  - \n"


def _csv(papers: list[Paper]) -> str:
    table = io.StringIO()
    # Every cell is quoted, so that a spreadsheet set to semicolons cannot start one mid-text.
    writer = csv.writer(table, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerow(Paper.__dataclass_fields__)
    for paper in papers:
        cells = paper.to_dict() | {"authors": "; ".join(paper.authors)}
        writer.writerow(_inert("" if cell is None else str(cell)) for cell in cells.values())
    return table.getvalue()


def _inert(cell: str) -> str:
    """A spreadsheet shows a cell that starts with an apostrophe as text."""
    return f"'{cell}" if re.match(r"[\t\r\n]|\s*[=+\-@＝＋－＠]", cell) else cell


def _jsonl(papers: list[Paper]) -> str:
    return "".join(json.dumps(paper.to_dict(), ensure_ascii=False) + "\n" for paper in papers)


FORMATS: dict[str, Callable[[list[Paper]], str]] = {
    "bibtex": _bibtex,
    "ris": _ris,
    "csv": _csv,
    "jsonl": _jsonl,
}
