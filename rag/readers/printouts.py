"""Search results saved as text for reading: PubMed's "Abstract (text)" and Scopus's plain text."""

import re
from collections.abc import Iterator

from rag.readers.records import Record, Records

_PUBMED_END = re.compile(r"^PMID: (\d+).*$", re.MULTILINE)
_PUBMED_START = re.compile(r"\s*(?:\d+\. )?(?:[A-Z ]+\n+)?([^\n]+?)\. ((?:19|20)\d\d)\b")
_PUBMED_ASIDE = re.compile(
    r"Author information:|Collaborators:|\[Article in |(?:Comment|Erratum|Update|Retraction|Expr"
    r"ession of concern|Republished) (?:in|on|of|for|from)\n|(?:Copyright|©|Published by|DOI:|PMC)"
)
_SCOPUS_SOURCE = re.compile(r"^(.+)\n\(((?:19|20)\d\d)\) ([^,\n]+)", re.MULTILINE)


def is_pubmed_printout(head: str) -> bool:
    return bool(_PUBMED_END.search(head) and re.match(r"\s*1\. [^\n]+\. (?:19|20)\d\d\b", head))


def is_scopus_printout(head: str) -> bool:
    return bool(re.match(r"\s*Scopus\s+EXPORT DATE", head) and _SCOPUS_SOURCE.search(head))


def read_pubmed_printout(text: str) -> Records:
    for line, record in _cut_after(_PUBMED_END, text):
        first = re.search(r"^\d+\. ", record, re.MULTILINE)  # notes may trail the record before
        blocks = re.split(r"\n\s*\n", record[first.start() if first else 0 :].strip())
        if len(blocks) > 2:
            source = _PUBMED_START.match(blocks[0])
            doi, pubmed = re.search(r"^DOI: (.*)", record, re.MULTILINE), _PUBMED_END.search(record)
            rest = [block for block in blocks[2:] if not _PUBMED_END.search(block)]
            rest = [" ".join(block.split()) for block in rest if not _PUBMED_ASIDE.match(block)]
            authors = re.sub(r"\([\d#]+\)|\.$", "", rest[0]) if rest else ""
            yield Record(
                f"line {line}",
                {
                    "title": blocks[1],
                    "authors": [_initials_first(name) for name in re.split("[,;] ", authors)],
                    "abstract": " ".join(rest[1:]),
                    "venue": source and source[1],
                    "year": source and source[2],
                    "doi": doi and doi[1],
                    "pmid": pubmed and pubmed[1],
                },
            )


def read_scopus_printout(text: str) -> Records:
    sources = list(_SCOPUS_SOURCE.finditer(text))
    line, position = 1, 0
    for source, following in zip(sources, [*sources[1:], None], strict=True):
        line, position = line + text.count("\n", position, source.start()), source.start()
        above = text[text.rfind("\n\n", 0, position) + 1 : position].strip()
        below = text[source.end() : following.start() if following else len(text)]
        full_names = re.search(r"^AUTHOR FULL NAMES: (.*)", above, re.MULTILINE)
        fields = dict(re.findall(r"^(ABSTRACT|DOI): (.*)", below, re.MULTILINE))
        yield Record(
            f"line {line}",
            {
                **fields,
                "title": source[1],
                "year": source[2],
                "venue": source[3],
                "authors": full_names[1] if full_names else above.partition("\n")[0],
                "url": re.findall(r"^https?://\S+", below, re.MULTILINE)[:1],
            },
        )


def _cut_after(ending: re.Pattern[str], text: str) -> Iterator[tuple[int, str]]:
    line, position = 1, 0
    for end in [*(match.end() for match in ending.finditer(text)), len(text)]:
        record = text[position:end]
        if re.search(r"^\d+\. ", record, re.MULTILINE):
            yield line + len(record) - len(record.lstrip("\n")), record
        line, position = line + record.count("\n"), end


def _initials_first(name: str) -> str:
    return re.sub(r"^(.+) ([A-Z]{1,3})$", r"\2 \1", name)
