"""The sentences of a Markdown, LaTeX or plain draft, without its headings, code and citations."""

import re

from rag.text.clean import clean
from rag.text.formulas import formula_spans
from rag.text.sentences import sentences

_LATEX = re.compile(r"\\(?:documentclass|begin|(?:sub)*section|[a-z]*cite[a-z]*)\b")
_NOT_PROSE = "equation|align|gather|multline|eqnarray|figure|table|tabular|verbatim|lstlisting"
_NOT_PROSE += "|minted|algorithm|tikzpicture|thebibliography|comment"
_ARGUMENT = r"\*?(?:\[[^\]\n]*\]){0,2}\{(?:[^{}]|\{[^{}]*\})*\}"
_STRUCTURE = r"(?:sub)*section|(?:sub)?paragraph|chapter|part|title|author|date|begin|end|input"
_STRUCTURE += r"|include(?:graphics)?|bibliography(?:style)?|usepackage|documentclass|[vh]space"
_REFERENCES = r"(?i:references|bibliography|works cited)"
_NAMES = r"[A-Z][\w'’-]+(?: (?:and|&) [A-Z][\w'’-]+| et al\.?)?"
_YEAR = r"(?:19|20)\d\d[a-z]?"

# Each match ends a paragraph and is left out.
_SKIPPED = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"\A---\n\w+:(?s:.*?)\n---$",
        r"^ *(```|~~~)(?s:.*?)^ *\1",
        r"<!--(?s:.*?)-->",
        rf"\\begin\{{((?:{_NOT_PROSE})\*?)\}}(?s:.*?)\\end\{{\1\}}",
        rf"\\(?:{_STRUCTURE}){_ARGUMENT}",
        r"\\(?:item(?:\[[^\]\n]*\])?|(?:maketitle|printbibliography|noindent|newpage|appendix)\b)",
        rf"^(?:#+ *)?{_REFERENCES}:? *$(?s:.*?)(?=^#|\Z)",
        r"^ {0,3}#{1,6} .*|^.+\n(?:={3,}|-{3,}) *$|^\*\*[^*\n]*[^*.!?\n]\*\*:? *$",
        r"^ *\|[^\n]*\n *\|[-:| ]+$|^ *[-*_]{3,} *$|^\[[^\]\n]+\]: .*|!\[[^\]\n]*\]\([^)\n]*\)",
        r"^[ >]*(?:[-*+•]|\d{1,3}[.)]) +|^(?= *\|)",
    )
]
_REWRITTEN = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"^ *>+ ?", ""),
        (rf"\\(?:citet|textcite|citeauthor){_ARGUMENT}", "The authors"),
        (rf"[~ ]?\\(?:[a-zA-Z]*[cC]ite[a-z]*|label|footnote){_ARGUMENT}", ""),
        (r"\[([^\[\]\n]+)\]\([^)\s]+\)", r"\1"),
        (r" ?\[(?:\^|[^\[\]\n@]{0,20}@)[^\[\]\n]+\]| ?【\d+】", ""),
        (rf" ?[(\[](?:(?:see |e\.g\.,? )?{_NAMES}(?:,|(?<=al\.)) {_YEAR}(?:; )?)+[)\]]", ""),
        (rf"\b({_NAMES}) \({_YEAR}\)", r"\1"),
        (r"(?<![\w*])(\*\*|__|\*|`)(?=\S)([^*`\n]+?)(?<=\S)\1(?![\w*])", r"\2"),
    )
]
_MARKER = re.compile(r" ?\[[1-9]\d{0,2}(?:(?:, ?| ?[-–] ?)\d{1,3})*\]")
_INTERVAL = re.compile(r"(?:\b(?:range|interval|within|between)(?: of)?|∈)$")


def sentences_of(draft: str) -> list[str]:
    text = "\n".join(draft.removeprefix("\ufeff").splitlines())
    if _LATEX.search(text):
        text = text.split(r"\begin{document}")[-1].split(r"\end{document}")[0]
        # A per cent sign straight after a digit is a forgotten backslash more often than a comment.
        text = re.sub(r"(?m)^ *%.*\n?|(?<![\\\d])%.*", "", text)
    for pattern in _SKIPPED:
        text = pattern.sub("\n\n", text)
    for pattern, replacement in _REWRITTEN:
        text = pattern.sub(replacement, text)
    paragraphs = (_without_markers(clean(part)) for part in re.split(r"\n\s*\n", text))
    found = (sentence for paragraph in paragraphs for sentence in sentences(paragraph.strip(" |")))
    return [sentence for sentence in found if any(map(str.isalnum, sentence))]


def _without_markers(text: str) -> str:
    formulas = formula_spans(text)

    def keep(marker: re.Match[str]) -> bool:
        at = marker.start()
        interval = "," in marker[0] and _INTERVAL.search(text[max(0, at - 20) : at])
        return bool(interval) or any(start < at < end for start, end in formulas)

    return _MARKER.sub(lambda marker: marker[0] if keep(marker) else "", text)
