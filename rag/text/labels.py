"""Names and labels for a paper, taken from its abstract's own words."""

import math
import re
from collections import Counter

from rag.text.formulas import plain
from rag.text.sentences import sentences
from rag.text.terms import terms

_MOST_WORDS = 12
_MOST_CHARACTERS = 100

_CAPITALISED = r"[A-Z][\w+]*(?:[-–.][\w+]+)*"
_NAME = (
    rf"(?P<name>(?:{_CAPITALISED}|[a-z]+-?[A-Z][\w-]*)"
    rf"(?: (?:(?:of|for|and|with|from|via|to|in) )?{_CAPITALISED}){{0,7}})"
)
_SHORT = r"(?: \((?P<short>[\w+-]*[A-Z][\w+-]*)\))?"
_OFFER = (
    r"(?:introduce|propose|present|develop|instantiate|release|design|build|create|construct"
    r"|describe|publish|devise)"
)
_WE_OFFER = (
    rf"\b(?:[Ww]e|[Tt]his \w+|[Oo]ur work)(?: [^.;]{{0,120}}? (?:and|to))?(?: \w+)? {_OFFER}[sd]?\b"
)
_KIND = (
    r"(?:method|approach|framework|model|algorithm|system|benchmark|dataset|construction|toolbox"
    r"|suite|architecture|library|pipeline|technique|strategy|corpus|toolkit)"
)
_BRAND = r"(?P<name>(?=[\w+-]*[A-Z][\w+-]*[A-Z])[\w+]+(?:-[\w+]+)*)"  # two capitals: ReefNet
_NAMINGS = [
    re.compile(pattern)
    for pattern in (
        rf"{_WE_OFFER} (?:the )?[“‘\"]?{_NAME}[”’\"]?{_SHORT}(?![\w-])(?P<rest>(?: [a-z]+)?)",
        rf"{_WE_OFFER} (?:an? |the )?(?:novel |new )?(?P<name>(?:[\w-]+ ){{0,5}}[\w-]+)"
        r" \((?P<short>[\w+-]*[A-Z][\w+-]*[A-Z][\w+-]*)\)",
        rf"\b(?:[Ww]e|[Oo]ur|[Tt]his)\b[^.]{{0,200}}?(?<!so-)(?<!so )"
        r"\b(?:called|named|dubbed|termed|coined)"
        rf"(?: as)? (?:the )?[“‘\"]?{_NAME}[”’\"]?{_SHORT}",
        rf"\b[Ww]e (?:call|name|term|dub|refer to) (?:(?:this|it|the|our)(?: [a-z-]+){{0,3}}? )?"
        rf"[“‘\"]?{_NAME}[”’\"]?{_SHORT}",
        rf"\b(?:[Oo]ur|[Aa] (?:novel|new)) (?:[a-z-]+ )?{_KIND},? {_NAME}{_SHORT}(?=[, ])",
        rf"\b[Ww]e propose (?:[a-z]+ ){{0,3}}[a-z]+: {_NAME}{_SHORT}",
        rf"(?<![\w+.–-]){_NAME}{_SHORT}(?: {_KIND})? is (?:introduced|proposed|presented)\b",
        rf"{_WE_OFFER} an? (?:(?!(?:of|for|on|to|with|the) )[\w-]+,? ){{0,9}}{_KIND},? "
        rf"{_NAME}{_SHORT}(?=[,.]| (?:to|that|which|for) )",
        rf"\b[Ww]e \w+ (?:this|these)(?: \w+)? (?:with|through) {_NAME}{_SHORT}, an? ",
        rf"^{_BRAND}{_SHORT} is an? (?:new|novel) ",
        rf"\b[Ww]e formali[sz]e [^.]{{0,80}} as the {_NAME}{_SHORT}",
    )
]
_NOT_A_NAME = re.compile(
    r"(?:An?|The|This|It|We|In|Our|I|[A-Z]\w+-(?:based|like|style)|(?:M?LL|VL|L)Ms?|[CGDR]NNs?"
    r"|AI|ML|RL|NLP)$"
)
_TOPIC = re.compile(
    r"\b(?:[Ww]e|[Tt]his (?:paper|work|study|article|review))(?: \w+ly| therefore| also| then)? "
    r"(?:stud(?:y|ie)|investigate|explore|examine|analy[sz]e|consider|address|revisit|evaluate"
    r"|compare|characteri[sz]e|derive|establish|develop|propose|introduce|present|conduct|describe"
    r"|formali[sz]e|review|survey|trace|focus on|report|perform|identify|provide)[sd]? "
    r"(?!th(?:is|at|ese|em)\b|such\b|it\b|to\b|an? (?:\w+ )?(?:approach|question):)"
    r"(?:the (?:problem|task) of )?(?:an? |the )?(?:first )?(?:novel |new )?"
    r"(?:(?:approach|framework|method) (?:for|to) (?=\w+ing |\w+ly ))?(.+)"
)
_FINDING = re.compile(r"\b[Ww]e (?:\w+ ){1,2}that (?!th(?:is|ese)\b)(?:an? |the )?(.+)")
_CLAUSE_END = re.compile(
    r"[;:?!。，；？！—]|[,.](?: |$)| \(| (?:which|where|while|whereas|yet) | by \w+ing\b"
    r"| and (?:show|prove|obtain|propose|present|introduce|"
    r"derive|find|apply|demonstrate|characteri[sz]e|\w+ (?:them|it))\b"
)
_COUNTED = re.compile(r"(?:two|three|four|five|several|some|many|\w+ (?:number|percentage) of)\b")
_LEAD_IN = re.compile(
    r"(?:(?:Over|In|With|Despite|While|Although|As|Given|Since|During|For|To|Recently|However)\b"
    r"[^,]{0,100}, |(?i:background|objectives?|purpose|introduction|aims?): )?"
    r"(?:(?:Prior|Previous|Recent|Existing) (?:work|research|studies) (?:on|in) )?"
    r"(?:[^,]{0,60} (?:shown?|established|suggests?|found) that )?(?:(?i:an?|the) )?"
)
_JOINT = re.compile(
    r"(?:an?|the|of|for|in|on|to|by|with|and|or|that|as|at|from|via|under|using|through|into|is"
    r"|are|between|across|over|than|but|whose|when|its|their|can|has|have|such|both)$"
)


def title_head(title: str) -> str:
    """What stands before a title's colon or dash, which is often the method's name."""
    return re.split(r"[:：] | [-–—]+ ", title)[0]


def coined_names(abstract: str) -> list[str]:
    """The names that the paper itself introduces, long and short forms alike, in text order."""
    found = (name for naming in _namings(plain(abstract)) for name in naming if name)
    return list(dict.fromkeys(found))


def derive_label(abstract: str) -> str:
    """A few of the abstract's words to stand for a missing title: a name if it coins one."""
    text = plain(abstract)
    if namings := _namings(text):
        name, short = max(namings, key=lambda naming: _weight(text, *naming))
        label = f"{name} ({short})" if short else name
        return _capitalised(label)[:_MOST_CHARACTERS]
    parts = sentences(text)
    if not parts:
        return ""
    opening = _opening(_LEAD_IN.sub("", parts[0], count=1)) or _opening(parts[0])
    # What the paper says that it studies is the best guide, then what it finds, then its opening.
    choices = {opening or parts[0][:_MOST_CHARACTERS]: 0.5}
    for pattern, trust in ((_FINDING, 0.45), (_TOPIC, 1.0)):
        stated = (_opening(match[1]) for match in map(pattern.search, parts) if match)
        for rank, label in enumerate(label for label in stated if label.count(" ") > 1):
            choices[label] = trust * 0.75**rank * (0.15 if _COUNTED.match(label) else 1)
    counts = Counter(terms(text))
    return _capitalised(max(choices, key=lambda label: choices[label] * _centrality(label, counts)))


def _centrality(label: str, counts: Counter[str]) -> float:
    """How much the abstract keeps coming back to the label's words."""
    return 1 + sum(math.log(counts[term] or 1) for term in set(terms(label)))


def _namings(text: str) -> list[tuple[str, str]]:
    found = []
    for pattern in _NAMINGS:
        for match in pattern.finditer(text):
            name, short = match["name"].removeprefix("The "), match["short"] or ""
            rest = match.groupdict().get("rest", "").strip()
            if rest and not short and not _JOINT.match(rest) and not re.match(_KIND, rest):
                # The name runs on in small letters (`Lanczos Gaussian sampler`), or is no name.
                if not text.startswith((",", " as a"), match.end()):
                    continue
                name = f"{name} {rest}"
            if short and name[0].islower():
                name = _spelled_out(name, short)
            if len(name) > 1 and not _NOT_A_NAME.match(name):
                found.append((match.start("name"), name, short))
    return [(name, short) for _, name, short in sorted(found)]


def _spelled_out(words: str, short: str) -> str:
    """The last of the words, from the one that gives the abbreviation its first letter."""
    starts = [m.start() for m in re.finditer(rf"(?<![\w-]){re.escape(short[0])}", words, re.I)]
    return words[starts[0] :] if starts else words


def _weight(text: str, name: str, short: str) -> int:
    """The paper's main name is the one it goes on using; an abbreviation marks a method."""
    handle = short or name
    return text.count(handle) + (2 if " " not in handle else 0)


def _opening(clause: str) -> str:
    words = _CLAUSE_END.split(clause, maxsplit=1)[0].split()
    if "that" in words[2:] and len(words) - words.index("that", 2) < 5:
        words = words[: words.index("that", 2)]  # what is left of that clause says nothing
    if len(words) > _MOST_WORDS:
        joints = [at for at in range(4, _MOST_WORDS + 1) if _JOINT.match(words[at])]
        words = words[: joints[-1] if joints else _MOST_WORDS]
    while len(words) > 1 and (_JOINT.match(words[-1]) or len(" ".join(words)) > _MOST_CHARACTERS):
        words.pop()
    return " ".join(words)[: _MOST_CHARACTERS if len(words) > 1 else 40]


def _capitalised(label: str) -> str:
    first = label.partition(" ")[0]
    return label[0].upper() + label[1:] if first.islower() and first.isascii() else label
