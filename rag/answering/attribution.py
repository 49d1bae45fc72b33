"""A paper's own sentence as related-work prose: who says it, then their words in quotes."""

import re
from dataclasses import replace

from rag.answer import Claim, Evidence
from rag.answering.compose import short_title, the_paper
from rag.paper import Paper

_VERBS = """
address adopt analyse analyze argue build characterize collect conduct consider construct contribute
create demonstrate derive describe design develop devise establish evaluate examine explore extend
find formalize formulate give identify introduce investigate offer present propose prove provide
release report revisit show study suggest tackle take focus use
"""
_SINGULAR = {
    verb: re.sub(r"y$", "ie", re.sub(r"(?<=s)$|(?<=sh)$", "e", verb)) + "s"
    for verb in _VERBS.split()
}
_PLURAL = {form: verb for verb, singular in _SINGULAR.items() for form in (verb, singular)}
# Only an opening that limits nothing may be left out: not "For convex losses, we show".
_OPENING = (
    r"(?:(?:in (?:this|the present|our) (?:paper|work|study|article)|here(?:in)?|therefore|thus|"
    r"hence|consequently|accordingly|specifically|in particular|first(?:ly)?|instead|in response|"
    r"in contrast|for this (?:reason|purpose)),? "
    r"|(?:to|in order to|towards?|(?:motivated|inspired) by|building (?:up)?on"
    r"|based on th\w+) [^,]+, )*"
)
_OWN_STATEMENT = re.compile(
    rf"{_OPENING}(?:we|the authors|(?:this|the|our) (?:paper|work|study|article))"
    rf"(?: (?:also|first|then|further|therefore|thus|here))? (?P<verb>{'|'.join(_PLURAL)})"
    r"(?P<that> that| on)? (?!and |or )(?P<rest>.+?)[.:]?",
    re.IGNORECASE | re.DOTALL,
)
_PARTICLE = re.compile(r"(?:van|von|de[nrl]?|d[aiu]|dos|l[ae]|al|bin|te[rn])$", re.IGNORECASE)


def attributed(paper: Paper, evidence: Evidence, *, first: bool) -> Claim:
    """`first` in its paragraph. Copied words stay in quotation marks."""
    who, plural = _speaker(paper, evidence.quote, first=first)
    if match := _OWN_STATEMENT.fullmatch(evidence.quote):
        verb = _PLURAL[match["verb"].lower()]
        said = f"{verb if plural else _SINGULAR[verb]}{match['that'] or ''} “{match['rest']}”"
    else:
        said = f"{'state' if plural else 'states'}: “{evidence.quote.rstrip('.。')}”"
    return Claim(f"{who} {said}.", "supported", (evidence,))


def with_authors(paper: Paper, sentence: str, *, first: bool) -> str:
    """A sentence about "the authors" or "the paper", saying which."""
    if match := re.match(r"The authors (?!of )(\w+)", sentence):
        verb, rest = match[1], sentence[match.end() :]
        if len(paper.authors) > 1:
            return f"{_speaker(paper, sentence, first=first)[0]} {verb}{rest}"
        if verb in _SINGULAR and not re.search(r"\b(?:and|or|but|they|their)\b", rest):
            return f"{_speaker(paper, sentence, first=first)[0]} {_SINGULAR[verb]}{rest}"
        # Other verbs of the sentence may be plural too.
        return f"The authors of {_inside(replace(paper, authors=()), sentence, first)} {verb}{rest}"
    if short_title(paper) in sentence:
        return sentence
    lowered = re.sub(
        r"^(?:The|This|These|They|Their|Its?|An?|In)\b", lambda w: w[0].lower(), sentence
    )
    return f"According to {_inside(paper, sentence, first)}, {lowered}"


def _inside(paper: Paper, sentence: str, first: bool) -> str:
    who, _ = _speaker(paper, sentence, first=first)
    return who if paper.authors else who[0].lower() + who[1:]


def _speaker(paper: Paper, sentence: str, *, first: bool) -> tuple[str, bool]:
    """How to name the paper at the start of the sentence, and whether that is a plural."""
    names = [_surname(author) for author in paper.authors]
    if names:
        return f"{names[0]} et al." if len(names) > 2 else " and ".join(names), len(names) > 1
    if paper.title_derived or short_title(paper).lower() in sentence.lower():
        return "One paper" if first else "Another paper", False
    return "T" + the_paper(paper)[1:], False


def _surname(author: str) -> str:
    if "," in author:
        return author.partition(",")[0]
    parts = [part for part in author.split() if not re.fullmatch(r"[JS]r\.?|I{2,3}", part)] or [
        author
    ]
    start = len(parts) - 1
    while start > 1 and _PARTICLE.match(parts[start - 1]):
        start -= 1
    return " ".join(parts[start:])
