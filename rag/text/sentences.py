"""Sentence boundaries in scientific prose."""

import re

from rag.text.formulas import formula_spans

_END = re.compile(r"[.!?]+[\"'”’)\]]*|[。！？]+[”’）」』]*")
_NEXT = re.compile(r"(\s*)([\"'“‘(\[]*)([^\s,:;]{0,40})")
_NEVER_LAST = re.compile(r"(?i:e\.?g|i\.?e|vs|v\.s|cf|viz|w\.r\.t|a\.k\.a|s\.t|incl)|Dr|Mrs?|Prof")
_SELDOM_LAST = re.compile(
    r"(?i:al|etc|figs?|eqn?s?|refs?|sect?|vol|pp|approx|ca|resp|spp?|subsp|var|thm)"
    r"|Inc|Ltd|Co|Corp|St|Jr|Ms|No|Tab|Ph\.D|Phys|Rev|Lett|Proc|[A-Z]|(?:[A-Za-z]\.)+[A-Za-z]"
)
_OPENER = re.compile(
    r"(?:A|An|The|This|These|That|Those|We|Our|It|Its|They|Their|There|Here|In|On|To|For|By|With"
    r"|As|At|However|Moreover|Furthermore|Further|Finally|First|Second|Yet|But|While|Although|When"
    r"|Such|Thus|Therefore|Despite|Using|Based|Specifically|Additionally|Experiments|Experimental"
    r"|Extensive|Results|Code|Existing|Recent|Recently|Most|Many|Our|Unlike|Both|To|If|Since|All)$"
)
_MODULES = frozenset(["torch", "nn", "tf", "np", "numpy", "jax", "sklearn", "java"])


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Start and end of each sentence. Only white space lies outside the spans."""
    formulas = formula_spans(text)
    cuts, start, formula = [], 0, 0
    for match in _END.finditer(text):
        while formula < len(formulas) and formulas[formula][1] <= match.start():
            formula += 1
        in_formula = formula < len(formulas) and formulas[formula][0] < match.start()
        if not in_formula and _ends_sentence(text, start, match):
            cuts.append((start, match.end()))
            start = match.end()
    spans = []
    for first, last in [*cuts, (start, len(text))]:
        piece = text[first:last]
        if stripped := piece.strip():
            first += len(piece) - len(piece.lstrip())
            spans.append((first, first + len(stripped)))
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def _ends_sentence(text: str, start: int, mark: re.Match[str]) -> bool:
    if mark[0][0] in "。！？":
        return True
    following = _NEXT.match(text, mark.end())
    before = text[max(start, mark.start() - 80) : mark.start()]
    if not following or not following[3] or not before.strip():
        return False
    space, bracket, word = following.groups()
    tokens = before.split()
    last = tokens[-1].lstrip("([\"'“‘")
    if "\u4e00" <= word[0] <= "\u9fff":
        return not last[-1:].isascii()
    if mark[0][0] == ".":
        if _NEVER_LAST.fullmatch(last):
            return False
        if _SELDOM_LAST.fullmatch(last) and mark[0] == ".":
            return bool(_OPENER.match(word)) and (bool(space) or len(word) > 1)
        if last.isdigit() and len(last) < 3 and (len(tokens) == 1 or tokens[-2][-1] in ":;"):
            return False  # the number of a list item
    if not space:
        return not bracket and _is_glued(last, word)
    if word[0].islower():  # `mRNA levels`, `p53 binds` and `(ii) we` may open a sentence
        named = any(letter.isupper() or letter.isdigit() for letter in word)
        return mark[0] == "." and (named or not word[0].isascii() or word.endswith(")"))
    return word[0].isalnum() or word[0] in "$©•"


def _is_glued(last: str, word: str) -> bool:
    """Whether `datasets.In` is two sentences that lost their space, unlike `torch.Tensor`."""
    if _OPENER.match(word):
        return len(word) > 1 or not last[-1:].isdigit()
    ordinary = re.fullmatch(r"[\w-]*[a-z]{2}|[A-Z]{2,}s|[^/]*[)\]%$]", last)
    opening = re.fullmatch(r"[A-Z][a-z]{2,}(?:-\w+)*|[A-Z][A-Za-z]+[A-Z]\w*", word)
    return bool(ordinary and opening) and last not in _MODULES
