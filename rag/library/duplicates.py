"""Whether two records are one paper, and what the two make together."""

import re
from dataclasses import replace
from enum import Enum, auto
from hashlib import blake2b
from itertools import pairwise

from rag.library.venues import is_published, same_venue
from rag.paper import Paper
from rag.text.terms import fold, terms, words

# Raise this when `match_keys` changes, so that stored keys are rebuilt.
KEYS_VERSION = 1

_PREPRINT_DOI = re.compile(r"10\.(48550/|1101/\d|21203/|2139/)")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_EDGE = 60  # letters at each end of an abstract that serve as keys
_TELLING_LENGTH = 250  # characters; shorter abstracts can be nearly alike by chance
_LONGER_THAN_A_NOTICE = 500  # characters


class Relation(Enum):
    """How the file being read stands to a stored paper."""

    STRANGER = auto()  # it never gave that paper
    EARLIER = auto()  # it gave it last time and not yet this time, so this may be an edit
    SIBLING = auto()  # it has just given it, as another record


def title_key(title: str) -> int:
    return _key("title", squash(title))


def match_keys(paper: Paper) -> list[int]:
    """Records that share one of these are worth comparing."""
    abstract = squash(paper.abstract)
    longest = sorted(paper.abstract.split(". "), key=len)[-2:]
    parts = [abstract, abstract[:_EDGE], abstract[-_EDGE:], *map(squash, longest)]
    keys = [_key("doi", _doi(paper))] if paper.doi else []
    keys += [_key("arxiv", _arxiv_id(paper))] if _arxiv_id(paper) else []
    keys += [title_key(paper.title), *(_key("abstract", part) for part in parts)]
    return list(dict.fromkeys(keys))


def same_paper(stored: Paper, new: Paper, relation: Relation) -> bool:
    """Errs towards two papers: a duplicate is a nuisance, a wrong merge loses one."""
    titled = not (stored.title_derived or new.title_derived)
    same_title = titled and squash(stored.title) == squash(new.title)
    same_abstract = squash(stored.abstract) == squash(new.abstract)
    same_authors = _same_authors(stored, new)
    same_id = stored.id == new.id

    if _agree(_doi(stored), _doi(new)) or _agree(_arxiv_id(stored), _arxiv_id(new)):
        # The abstracts of a journal supplement, or a book's chapters, can share one DOI.
        doubtful = relation is Relation.SIBLING or same_authors is False
        return not doubtful or same_title or _likeness(stored.abstract, new.abstract) >= 0.6
    if relation is Relation.EARLIER and same_title + same_abstract + same_id >= 2:
        return True
    if _published_apart(stored, new):
        return False
    if same_abstract and (same_title or not titled):
        return True
    # A file saved again may give an old id, or a title such as "Editorial", to another paper.
    edited = relation is Relation.EARLIER and (same_authors or _is_akin(stored, new, titled))
    if same_id and (same_title or same_abstract or edited):
        return relation is not Relation.SIBLING and same_authors is not False
    if same_authors is False:
        return False
    if same_title:
        if edited or _cut_from(stored, new) or _cut_from(new, stored):
            return True
        if relation is Relation.SIBLING:
            return _likeness(stored.abstract, new.abstract) >= 0.6
        if same_authors and len(terms(new.title)) >= 3:
            return True
        return _overlap(set(terms(stored.abstract)), set(terms(new.abstract))) >= 0.5
    if titled:
        # Two titles over one abstract: a renamed paper, or a publisher's stock notice.
        if _has_subtitle(stored.title, new.title) or _has_subtitle(new.title, stored.title):
            return _likeness(stored.abstract, new.abstract) >= 0.8
        if relation is Relation.EARLIER:
            return same_abstract
        if relation is Relation.SIBLING:
            return False
        if not same_authors:
            return same_abstract and len(new.abstract) >= _LONGER_THAN_A_NOTICE
    if relation is Relation.EARLIER:
        return _likeness(stored.abstract, new.abstract) >= 0.6
    if relation is Relation.SIBLING or len(new.abstract) < _TELLING_LENGTH:
        return False
    return _likeness(stored.abstract, new.abstract) >= 0.8


def without_stock_notices(candidates: dict[int, Paper], new: Paper) -> dict[int, Paper]:
    """An abstract that already stands under several other titles says nothing about identity."""
    others = {
        number: stored.title
        for number, stored in candidates.items()
        if stored.abstract == new.abstract and squash(stored.title) != squash(new.title)
    }
    if new.title_derived or len(set(others.values())) < 2:
        return candidates
    return {number: stored for number, stored in candidates.items() if number not in others}


def combine(stored: Paper, new: Paper, relation: Relation) -> Paper:
    """An edit replaces what it states. Another file fills gaps, and may bring newer wording."""
    edit = relation is Relation.EARLIER
    first, second = (new, stored) if edit else (stored, new)
    reworded = (
        relation is Relation.STRANGER
        and not squash(new.abstract).startswith(squash(stored.abstract))
        and not _cut_from(new, stored)
        and (is_published(new.venue) or not new.venue or not is_published(stored.venue))
    )
    abstract = new.abstract if edit or reworded or _extends(new, stored) else stored.abstract
    if stored.title_derived and new.title_derived:
        named = new if abstract != stored.abstract else stored
    else:
        named = second if first.title_derived else first
    # The published version's venue and year replace a preprint's.
    placed, other = first, second
    if is_published(second.venue) and not is_published(first.venue):
        placed, other = second, first
    return replace(
        stored,
        title=named.title,
        title_derived=named.title_derived,
        abstract=abstract,
        authors=(edit and new.authors) or max(stored.authors, new.authors, key=len),
        venue=placed.venue or other.venue,
        year=placed.year or other.year,
        url=first.url or second.url,
        doi=second.doi
        if _publisher_doi(second) and not _publisher_doi(first)
        else first.doi or second.doi,
        arxiv_id=first.arxiv_id or second.arxiv_id,
    )


def squash(text: str) -> str:
    """Letters and digits alone, without case or accents."""
    return _NOT_A_LETTER.sub("", fold(text)) or text


def _key(kind: str, text: str) -> int:
    return int.from_bytes(blake2b(f"{kind} {text}".encode(), digest_size=8).digest(), signed=True)


def _doi(paper: Paper) -> str:
    return re.sub(r"^.*?(?=10\.\d)", "", (paper.doi or "").lower(), count=1).strip()


def _publisher_doi(paper: Paper) -> str:
    return "" if _PREPRINT_DOI.match(_doi(paper)) else _doi(paper)


def _arxiv_id(paper: Paper) -> str:
    given = paper.arxiv_id or _doi(paper).partition("10.48550/arxiv.")[2]
    return re.sub(r"^arxiv:|v\d+$", "", given.lower())


def _agree(first: str, second: str) -> bool:
    return bool(first) and first == second


def _differ(first: object, second: object) -> bool:
    return bool(first and second) and first != second


def _published_apart(first: Paper, second: Paper) -> bool:
    """One work at two venues, or in two years, counts once at each."""
    if _differ(_publisher_doi(first), _publisher_doi(second)):
        return True
    if _differ(_arxiv_id(first), _arxiv_id(second)):
        return True
    if not (is_published(first.venue) and is_published(second.venue)):
        return False
    return _differ(first.year, second.year) or not same_venue(first.venue or "", second.venue or "")


def _same_authors(first: Paper, second: Paper) -> bool | None:
    """None when either names nobody. Compares words, since name order and initials vary."""
    ours, theirs = (
        list(filter(None, map(_without_initials, paper.authors[:20]))) for paper in (first, second)
    )
    if not ours or not theirs:
        return None
    fewer, more = sorted((ours, theirs), key=len)
    shared = sum(any(_same_name(name, other) for other in more) for name in fewer)
    return 2 * shared >= len(fewer)


def _without_initials(name: str) -> set[str]:
    spelled = name if name.isupper() else re.sub(r"\b[A-Z]{2,3}\b", "", name)
    return {word for word in words(spelled) if len(word) > 1}


def _same_name(first: set[str], second: set[str]) -> bool:
    # "Smith JA" can be "John Smith", but "Wei Li" is not "Wei Xu".
    return first <= second or second <= first or len(first & second) >= 2


def _is_akin(stored: Paper, new: Paper, titled: bool) -> bool:
    """Whether a telling title, or some of the abstract's words, outlasted an edit."""
    before, after = set(terms(stored.title)), set(terms(new.title))
    if titled and len(before & after) >= 3 and _overlap(before, after) >= 0.6:
        return True
    return _overlap(set(terms(stored.abstract)), set(terms(new.abstract))) >= 0.4


def _has_subtitle(long: str, short: str) -> bool:
    return squash(short) in map(squash, re.split(r": | [-–—] | ?[(\[]", long))


def _cut_from(short: Paper, full: Paper) -> bool:
    part, whole = squash(short.abstract), squash(full.abstract)
    return _EDGE <= len(part) < len(whole) and part in whole


def _extends(new: Paper, stored: Paper) -> bool:
    """Longer by more than a copyright line."""
    if not _cut_from(stored, new):
        return False
    tail = new.abstract[max(0, len(stored.abstract) - 5) :][:25]
    return not re.search(r"©|\(c\)|copyright", tail, re.I)


def _likeness(first: str, second: str) -> float:
    """The share of neighbouring pairs of terms that two texts have in common."""
    return _overlap(set(pairwise(terms(first))), set(pairwise(terms(second))))


def _overlap(
    first: set[str] | set[tuple[str, str]], second: set[str] | set[tuple[str, str]]
) -> float:
    return 2 * len(first & second) / max(1, len(first) + len(second))
