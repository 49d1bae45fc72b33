"""Names and labels for a paper, taken from its abstract's own words."""

import re

from rag.text.formulas import plain
from rag.text.sentences import sentences

_MOST_WORDS = 12
_MOST_CHARACTERS = 100

_CAPITALISED = r"[A-Z][\w+]*(?:[-–.][\w+]+)*"
_NAME = (
    rf"(?P<name>(?:{_CAPITALISED}|[a-z]+-?[A-Z][\w-]*)"
    rf"(?: (?:(?:of|for|and|with|from|via|to|in) )?{_CAPITALISED}){{0,7}})"
)
_SHORT = r"(?: \((?P<short>[\w+-]*[A-Z][\w+-]*)\))?"
_OFFER = r"(?:introduce|propose|present|develop|instantiate|release|design|build|create|construct)"
_WE_OFFER = rf"\b(?:[Ww]e|[Tt]his \w+)(?: [^.;]{{0,120}}?and)?(?: \w+)? {_OFFER}[sd]?\b"
_KIND = r"(?:method|approach|framework|model|algorithm|system|benchmark|dataset|construction)"
_NAMINGS = [
    re.compile(pattern)
    for pattern in (
        rf"{_WE_OFFER} (?:the )?[“\"]?{_NAME}[”\"]?{_SHORT}(?![\w-])(?P<rest>(?: [a-z]+)?)",
        rf"{_WE_OFFER} (?:an? |the )?(?:novel |new )?(?P<name>(?:[\w-]+ ){{0,5}}[\w-]+)"
        r" \((?P<short>[\w+-]*[A-Z][\w+-]*[A-Z][\w+-]*)\)",
        rf"\b(?:[Ww]e|[Oo]ur|[Tt]his)\b.{{0,200}}?\b(?:called|named|dubbed|termed|coined)"
        rf"(?: as)? (?:the )?[“\"]?{_NAME}[”\"]?{_SHORT}",
        rf"\b[Ww]e (?:call|name|term|dub|refer to) (?:(?:this|it|the|our)(?: [a-z-]+){{0,3}}? )?"
        rf"[“\"]?{_NAME}[”\"]?{_SHORT}",
        rf"\b(?:[Oo]ur|[Aa] (?:novel|new)) (?:[a-z-]+ )?{_KIND},? {_NAME}{_SHORT}(?=[, ])",
        rf"\b[Ww]e propose [^.:]{{0,60}}: {_NAME}{_SHORT}",
        rf"{_NAME}{_SHORT}(?: {_KIND})? is (?:introduced|proposed|presented)\b",
        rf"\b[Ww]e formali[sz]e [^.]{{0,80}} as the {_NAME}{_SHORT}",
    )
]
_NOT_A_NAME = re.compile(r"(?:A|An|The|This|It|We|In|Our|I|[A-Z]\w+-(?:based|like|style))$")
_TOPIC = re.compile(
    r"\b(?:[Ww]e|[Tt]his (?:paper|work|study|article|review))(?: \w+ly| therefore| also| then)? "
    r"(?:stud(?:y|ie)|investigate|explore|examine|analy[sz]e|consider|address|revisit|evaluate"
    r"|compare|characteri[sz]e|derive|establish|develop|propose|introduce|present|conduct|describe"
    r"|formali[sz]e|review|survey|trace|focus on|report)[sd]? "
    r"(?!th(?:is|at|ese|em)\b|such\b|it\b|an? (?:\w+ )?(?:approach|question):)"
    r"(?:the (?:problem|task) of )?(?:an? |the )?(?:novel |new )?(.+)"
)
_FINDING = re.compile(r"\b[Ww]e (?:\w+ ){1,2}that (?!th(?:is|ese)\b)(?:an? |the )?(.+)")
_CLAUSE_END = re.compile(r"[;:?!。，；？！—]|[,.](?: |$)| \(| (?:which|where|while|whereas|yet) ")
_JOINT = re.compile(
    r"(?:an?|the|of|for|in|on|to|by|with|and|or|that|as|at|from|via|under|using|through|into|is"
    r"|are|between|across|over|than|but|whose|when|its|their|can|has|have|such|both)$"
)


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
    for pattern in (_TOPIC, _FINDING):
        for sentence in parts:
            if (match := pattern.search(sentence)) and (label := _opening(match[1])).count(" ") > 1:
                return _capitalised(label)
    return _capitalised(_opening(parts[0]) or parts[0][:_MOST_CHARACTERS]) if parts else ""


def _namings(text: str) -> list[tuple[str, str]]:
    found = []
    for pattern in _NAMINGS:
        for match in pattern.finditer(text):
            name, short = match["name"].removeprefix("The "), match["short"] or ""
            rest = match.groupdict().get("rest", "").strip()
            if rest and not short and not _JOINT.match(rest) and not re.match(_KIND, rest):
                # The name runs on in small letters (`Lanczos Gaussian sampler`), or is no name.
                if text[match.end() : match.end() + 1] != ",":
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
    if len(words) > _MOST_WORDS:
        joints = [at for at in range(4, _MOST_WORDS + 1) if _JOINT.match(words[at])]
        words = words[: joints[-1] if joints else _MOST_WORDS]
    while len(words) > 1 and (_JOINT.match(words[-1]) or len(" ".join(words)) > _MOST_CHARACTERS):
        words.pop()
    return " ".join(words)[: _MOST_CHARACTERS if len(words) > 1 else 40]


def _capitalised(label: str) -> str:
    first = label.partition(" ")[0]
    return label[0].upper() + label[1:] if first.islower() and first.isascii() else label
