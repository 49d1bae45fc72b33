"""Venues, years, authors and quoted phrases, read out of a question."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from rag.library.store import Store
from rag.paper import Filters
from rag.retrieval.query import PAPERS
from rag.text.terms import CJK, STOP_WORDS

# Known even to a library without them, so that "at CVPR" counts none and is no topic.
_VENUES = {
    "NeurIPS": ("NIPS", "Neural Information Processing Systems"),
    "ICML": ("International Conference on Machine Learning",),
    "ICLR": ("International Conference on Learning Representations",),
    "CVPR": ("Computer Vision and Pattern Recognition",),
    **dict.fromkeys(["ICCV", "ECCV", "ACL", "EMNLP", "NAACL", "COLING", "AAAI", "IJCAI"], ()),
    **dict.fromkeys(["KDD", "SIGIR", "AISTATS", "COLT", "UAI", "JMLR", "TMLR", "arXiv"], ()),
}
_YEAR = r"((?:19|20)\d\d)(?![\d%]|[.,]\d)"
_APPEARED = r"(?:published|presented|accepted|appearing|appeared|written)"
_IN = rf"(?<!number )(?<!many )(?:{_APPEARED} )?(?:at|in|from|(?<=accepted )to|(?<=papers )of) "
_NOT = r"\b(?:not|except|outside|excluding|other than)(?: \w+){0,3}? "
_NOT_LATIN = r"(?<![A-Za-z0-9])"
_NAME_WORD = r"[^\W\d_][\w.'’-]*"
_NAME = rf"(?P<name>{_NAME_WORD}(?: {_NAME_WORD}){{0,3}})"
_AUTHOR_CUES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<cue>\b(?:(?:co-?)?authored |written |published )?(?:by|from) (?-i:author )?){_NAME}",
        rf"(?P<cue>\b(?:did|does|has) ){_NAME}(?= (?:publish|writ|author|co-?author|have))",
        rf"(?P<cue>){_NAME}(?=['’]s {PAPERS}\b)",
    )
]
_AFTER_AUTHOR = re.compile(r"^(?: et al\.?|['’]s| (?:publish|writ|author|co-?author|have)\w*)")
_QUOTED = re.compile(r'["“「]([^"“”「」]{2,200})["”」]')


def read_filters(question: str, store: Store) -> tuple[str, Filters]:
    """The question without the words that set filters, and those filters."""
    phrases = tuple(phrase.strip(" ,.?") for phrase in _QUOTED.findall(question))
    # Words in quotes are never read as a venue, a year or an author.
    text = _QUOTED.sub("\0", question)
    text, venues = _take_venues(text, store)
    text, first, last = _take_years(text)
    text, author = _take_author(text, store)
    for phrase in phrases:
        text = text.replace("\0", phrase, 1)
    text = re.sub(r" (?=[?.,])", "", " ".join(text.split())).lstrip(",: ")
    filters = Filters(
        venues=venues,
        first_year=first,
        last_year=last,
        author=author,
        phrases=tuple(filter(None, phrases)),
    )
    return text, _with_exclusions(question, filters, store)


def _with_exclusions(question: str, filters: Filters, store: Store) -> Filters:
    """ "Not from NeurIPS" becomes the list of all the other papers."""
    first, last = filters.first_year, filters.last_year
    conditions: list[tuple[Sequence[object], dict[str, Any]]] = [
        (filters.venues, {"venues": filters.venues}),
        ([first] if first else [], {"first_year": first, "last_year": last}),
        ([filters.author] if filters.author else [], {"author": filters.author}),
    ]
    for spellings, fields in conditions:
        if any(re.search(_NOT + re.escape(str(s)), question, re.IGNORECASE) for s in spellings):
            excluded = set(store.select(Filters(**fields)))
            others = (i for i in store.select(Filters(ids=filters.ids)) if i not in excluded)
            unset = {name: getattr(Filters(), name) for name in fields}
            filters = replace(filters, ids=tuple(others), **unset)
    return filters


def loose_readings(question: str, read: Filters) -> tuple[str, ...]:
    """Notices for alternatives that one set of filters cannot keep apart."""
    notices = []
    first, last = read.first_year or 0, read.last_year or 0
    if len(read.venues) > 1 and first and last > first:
        notices.append("Each venue was taken with each of the years.")
    if re.search(rf"(?<!between )\b{first} (?:and|or) {last}\b", question) and last > first + 1:
        notices.append(f"The years between {first} and {last} are included.")
    if len(read.phrases) > 1 and re.search(r'["”] or ["“]', question):
        notices.append("Only papers with all of the quoted phrases are included.")
    return tuple(notices)


def merge(given: Filters, read: Filters) -> Filters:
    """Arguments win over the question's words."""
    years = read if given.first_year is None and given.last_year is None else given
    return replace(
        given,
        venues=given.venues or read.venues,
        first_year=years.first_year,
        last_year=years.last_year,
        author=given.author or read.author,
        phrases=tuple(dict.fromkeys(given.phrases + read.phrases)),
        ids=_in_both(given.ids, read.ids),
    )


def _in_both(one: tuple[str, ...] | None, other: tuple[str, ...] | None) -> tuple[str, ...] | None:
    if one is None or other is None:
        return other if one is None else one
    allowed = set(other)
    return tuple(id_ for id_ in one if id_ in allowed)


def _take_venues(text: str, store: Store) -> tuple[str, tuple[str, ...]]:
    held = [str(venue) for venue in store.tally("venue", Filters())]
    spellings = {name: (name, *others) for name, others in _VENUES.items()}
    spellings |= {v: (v,) for v in held if v.lower() in text.lower() and v not in spellings}
    venues: list[str] = []
    for name in sorted(spellings, key=len, reverse=True):
        # "Nature" and "Science" are words too: they need their capital and a preposition.
        spelled = "|".join(map(re.escape, spellings[name]))
        is_acronym = name in _VENUES or name.isupper()
        venue = (
            rf"(?:(?:{_IN}|(?:and|or) )?(?:the )?(?i:{spelled}))"
            if is_acronym
            else _IN + f"(?:{spelled})"
        )
        year = r"(?: ?(?P<year>(?:19|20)\d\d)| ?['’]?(?P<short>[0-3]\d))?"
        # "The NeurIPS 2021 NetHack Challenge" names an event.
        ending = r"(?![A-Za-z0-9])(?! \d| [A-Z][a-z]| challenge| competition)"
        before, text = text, re.sub(_NOT_LATIN + venue + year + ending, _keep_year, text)
        if text != before:
            in_use = [s for s in spellings[name] if any(s.lower() in v.lower() for v in held)]
            venues += in_use or [name]
    return text, tuple(sorted(set(venues)))


def _keep_year(match: re.Match[str]) -> str:
    year = match["year"] or (match["short"] and f"20{match['short']}")
    following = match.string[match.end() :]
    # Alone before another noun, as in "arXiv data" or "ACL injuries", it is part of the topic.
    is_alone = not year and len(match[0].split()) == 1
    if is_alone and re.match(
        rf" (?!(?:{PAPERS}|and|or|vs|have|has|accept\w*|in|on)\b)[a-z]", following
    ):
        return match[0]
    return f" \1{year} " if year else " "


def _take_years(text: str) -> tuple[str, int | None, int | None]:
    """A year counts after a preposition or a venue, or before "papers": not in "ImageNet 2012"."""
    this_year = date.today().year
    text = re.sub(r"\b(?:in |from )?this year\b", f"\1{this_year}", text)
    text = re.sub(r"\b(?:in |from )?last year\b", f"\1{this_year - 1}", text)
    marked = rf"(?:\1|\b(?i:between |during |{_IN})(?:the years? )?)"
    spans = (
        (rf"(?:{marked}{_YEAR} ?(?:[-–]|to|and|or|through|until|vs\.?) ?\1?{_YEAR})", 0, 0),
        (rf"\b{_YEAR} ?[-–] ?{_YEAR}", 0, 0),
        (rf"\b(?i:since) \1?{_YEAR}", 0, None),
        (rf"{marked}{_YEAR} (?:on(?=\W*$)|onwards?|or later)", 0, None),
        (rf"\b(?i:(?:published )?after) \1?{_YEAR}", 1, None),
        (rf"\b(?i:(?:published )?(?:before|prior to)) \1?{_YEAR}", None, -1),
        (rf"\b(?i:until|up to) \1?{_YEAR}", None, 0),
        (rf"{marked}{_YEAR}", 0, 0),
        (rf"(?:^|(?<=many )|(?<=hich )|(?<=the )|(?<=all )|(?<=any )){_YEAR}(?= {PAPERS}\b)", 0, 0),
        (rf"(?<!\d){_YEAR} ?年", 0, 0),
    )
    years: list[tuple[int | None, int | None]] = []
    for pattern, after, before in spans:
        for match in reversed(list(re.finditer(pattern.replace(r"\1", "\1"), text))):
            numbers = sorted(map(int, match.groups()))
            is_sure = "\1" in match[0] or re.search(rf"\b{PAPERS} $", text[: match.start()])
            is_count = numbers[-1] > this_year + 5 or _counts_something(text[match.end() :])
            if is_sure or not is_count:
                first = None if after is None else numbers[0] + after
                years.append((first, None if before is None else numbers[-1] + before))
                text = f"{text[: match.start()]} {text[match.end() :]}"
    firsts = [first for first, _ in years if first is not None]
    lasts = [last for _, last in years if last is not None]
    return text.replace("\1", ""), min(firsts, default=None), max(lasts, default=None)


def _counts_something(rest: str) -> bool:
    """True after the number of "in 2000 steps" or "of 2048-token inputs"."""
    following = re.match(rf"-[a-z]| ([^\W{CJK}]+)", rest)
    if not following:
        return False
    word = following[1]
    if word is None or word[0].isupper():
        return True
    is_plural = word.endswith("s") and not word.endswith("ss") and word not in STOP_WORDS
    return is_plural and not re.fullmatch(PAPERS, word)


def _take_author(text: str, store: Store) -> tuple[str, str | None]:
    about_papers = re.search(rf"\b(?!work\W*$)(?:{PAPERS}\b|publish|writ|author)", text, re.I)
    about_papers = about_papers or re.match(r"(?i)how many (?:are |were )?(?:by|on|did)\b", text)
    for cue in _AUTHOR_CUES if about_papers else ():
        for match in cue.finditer(text):
            if name := _author_in(match, store):
                start = match.start() if match["cue"] else text.index(name, match.start())
                rest = text[text.index(name, start) + len(name) :]
                return f"{text[:start]} {_AFTER_AUTHOR.sub('', rest)}", name
    return text, None


def _author_in(match: re.Match[str], store: Store) -> str | None:
    """The longest run of words that names an author of the library."""
    said = re.sub(r"['’]s\b.*", "", match["name"]).rstrip(".").split()
    runs = [said[:n] if match["cue"] else said[-n:] for n in range(len(said), 0, -1)]
    before = match.string[: match.start()] + match["cue"]
    after_papers = re.search(
        rf"\b(?:{PAPERS}(?: are| were| there| here)*|authored|written) by (?:author )?$",
        before,
        re.I,
    )
    sure = bool(after_papers) or not re.search("by|from", match["cue"])
    runs = [
        run for run in runs if not {run[0].lower(), run[-1].lower()} & STOP_WORDS or run[-1] == "He"
    ]
    for run in runs:
        full_name = len(run) > 1 and all(word[0].isupper() for word in (run[0], run[-1]))
        if (sure or full_name) and store.select(Filters(author=" ".join(run))):
            return " ".join(run)
        if after_papers and full_name:  # someone with no paper here, not their namesakes
            return " ".join(run)
    return None
