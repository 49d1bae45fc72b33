"""A claim in the abstract's own voice, and the clauses that it is made of."""

import re

from rag.text.terms import terms

_PAPER = r"(?:the|this|that|their|its|one|another) (?:paper|study|work|article|abstract)"
_WRITERS = rf"(?:(?:the|its) (?:paper's )?(?:authors|researchers)|{_PAPER}|[A-Z][\w'’-]+ et al\.?)"
_REPORTS = r"(?:show|find|report|state|say|note|observe|demonstrate|argue|claim|conclude|reveal)s?"
_REPORTS = rf"(?:{_REPORTS}|showed|found|reported|noted|observed|demonstrated|argued|concluded)"
_OPENING = re.compile(
    r"(?:(?:however|moreover|furthermore|additionally|in addition|also|finally|similarly|likewise"
    r"|notably|specifically|overall|in contrast|by contrast|for example|for instance|meanwhile"
    rf"|in short|in summary|first|second|third|according to {_WRITERS}|in {_PAPER}), )*"
    rf"(?:{_WRITERS}(?: also)? {_REPORTS} that )?",
    re.IGNORECASE,
)
_ACTOR = re.compile(
    rf"\b{_WRITERS}(?:(?P<owner>['’]s?)|(?: (?P<adverb>also|\w+ly))? (?P<verb>[a-z]+))",
    re.IGNORECASE,
)
_JOINT = re.compile(
    r"[;:] |,? (?:and|but|while|whereas|because|although|though|so that|thereby|whatever|even if)"
    r" |, (?:which|so|yet|where|with|including|particularly|especially|making|(?=\w+ing\b)) ?"
    r"| (?=without |due to |thanks to |at the cost |by \w+ing\b)"
)
_NAME = re.compile(r"(?<![\w.])[A-Za-z][A-Za-z\d]*(?:(?<=[A-Za-z\d])[-.]\d[A-Za-z\d]*)*")
_VERB = r"(?:[a-z]+ly |also )?(?:is|was|are|were|has|have|can|[a-z]+(?:s|ed))\b"
_SUBJECT = r"(?:[A-Z][\w+.-]*(?: [A-Z][\w+.-]*)*|(?:another|a second|the other)(?: [a-z]+)?)"
_SECOND_STATEMENT = re.compile(
    rf"; (?=\w+ \w+ )|,? (?:while|whereas|but|and) (?={_SUBJECT} {_VERB})"
    rf"|, (?:while|whereas) (?=(?:the|a|an) (?:[\w-]+ ){{1,4}}{_VERB})"
)
_TWO_SUBJECTS = re.compile(
    rf"(?:Both )?({_SUBJECT}) and ({_SUBJECT}) (?:both |each )?([a-z]+)( .+)"
)
_AT_ONCE = re.compile(r"\b(?:together|same|similar|each other|differ\w*|respectively|combined?)\b")
_SINGULAR = {"are": "is", "were": "was", "have": "has", "do": "does", "can": "can"}
_PHRASE = re.compile(r" (?=(?:on|in|for|with|under|using|by|via|through|during|across|at|from) )")
# Words for talking about a paper, which its abstract need not use.
_FRAME = frozenset(
    terms(
        "author paper study work abstract method approach propose proposed present introduce "
        "show shown find found report use using used based result new also however called named "
        "percent times one make makes made achieve achieves reach reaches give gives get gets "
        "within across without whereas including like via even still well whether either able "
        "roughly approximately around nearly may might"
    )
)
# Words that say nothing about which paper, or which of its sentences, is meant.
_GENERIC = frozenset(
    terms(
        "model train data dataset learning deep machine network task performance problem large "
        "small high low good system algorithm framework technique experiment evaluate improve"
    )
)


def in_own_voice(claim: str) -> str:
    """Abstracts say "we propose", where a reader writes "the authors propose"."""
    opening = _OPENING.match(claim)
    text = _ACTOR.sub(_as_we, claim[opening.end() if opening else 0 :])
    return text[:1].upper() + text[1:] if text.split(" ")[0].islower() else text


def _as_we(actor: re.Match[str]) -> str:
    if actor["owner"]:
        return "our"
    verb = actor["verb"]
    if not re.search(r"authors|researchers| et al", actor[0]):
        if actor.start() or not verb.endswith("s") or verb in ("is", "was"):
            return actor[0]
        verb = "have" if verb == "has" else re.sub(r"(?<=ss|sh|ch)es$|s$", "", verb)
        verb = re.sub(r"ie$", "y", verb)
    return " ".join(filter(None, ["we", actor["adverb"], verb]))


def content_terms(text: str) -> list[str]:
    return [term for term in terms(text) if term not in _FRAME and not term.isdigit()]


def clauses(claim: str) -> list[str]:
    """Roughly: a piece may be no more than an item of a list."""
    return [piece.strip(" ,.") for piece in _JOINT.split(claim) if content_terms(piece)]


def phrases(claim: str) -> list[str]:
    """The clauses, cut again before each preposition."""
    pieces = (piece for clause in clauses(claim) for piece in _PHRASE.split(clause))
    return [piece for piece in pieces if content_terms(piece)]


def specific(found: frozenset[str]) -> frozenset[str]:
    return found - _GENERIC


def statements(claim: str) -> list[str]:
    """The parts that stand alone, each with its own subject, and so may come from two papers."""
    if (both := _TWO_SUBJECTS.fullmatch(claim)) and not _AT_ONCE.search(claim):
        verb = _SINGULAR.get(both[3], both[3] if both[3].endswith(("ed", "ly")) else f"{both[3]}s")
        return [f"{subject} {verb}{both[4]}" for subject in both.group(1, 2)]
    parts = _SECOND_STATEMENT.split(claim)
    whole = all(len(content_terms(part)) >= 2 for part in parts)
    return [f"{part.rstrip('.')}." for part in parts] if whole else [claim]


def opening_subject(claim: str) -> str:
    """The first word, if a verb follows it. A capital there leaves open whether it is a name."""
    match = re.match(rf"([A-Z][a-z]+)(?:['’]s|,| {_VERB})", claim)
    return match[1] if match and content_terms(match[1]) else ""


def names_in(text: str) -> list[str]:
    """Words written as names: GPT-4, ImageNet, LLMs, and Adam inside a sentence."""
    names = []
    for match in _NAME.finditer(text):
        word = match[0]
        opens = re.search(
            r"(?:^|[:.!?|] )[\"“(]?$", text[max(0, match.start() - 4) : match.start()]
        )
        marked = re.search(r".[A-Z]|[A-Za-z]\d|[A-Z].*\d", word)
        if len(word) > 1 and (marked or (word[0].isupper() and not opens)):
            names.append(word)
    return names
