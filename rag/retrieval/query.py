"""From what a person typed to what is looked up."""

import re
from collections.abc import Iterator
from string import ascii_lowercase

from rag.library.store import Store
from rag.text.terms import terms

PAPERS = (
    r"(?:papers?|works?|stud(?:y|ies)|research|articles?|abstracts?|publications?|literature|"
    r"references|submissions?|posters?)"
)
_ADJECTIVES = (
    r"(?:(?:an?|any|some|the|all|every|of|other|recent|new|existing|good|relevant|research|"
    r"scholarly|academic|published|prior|previous|related) )*"
)
_OPENERS = [
    r"(?:is|are) there",
    r"(?:can|could|would) you (?:please )?(?:recommend|suggest|find|list|give|show|provide|"
    r"(?:point|direct|refer|guide) me (?:to|towards?))(?: me)?(?: with)?",
    r"(?:please )?(?:recommend|suggest|find|list|give|show|name|search for)(?: me)?",
    r"(?:i(?:'m| am) )?(?:looking|searching) for",
    r"i (?:need|want|would like)(?: to (?:find|read))?",
    r"where (?:can|could|might) i (?:find|read)",
    r"do you know(?: of| about)?",
    r"(?:has|have|did|does|do) (?:there been)?",
    r"(?:what|which)(?: are| is)?",
    r"",
]
_LINK = (
    r"(?: (?:here|in (?:the|this|my) (?:library|collection|list)))?(?: (?:that|which|have|has))*"
    r"(?: (?:are|is))?(?: there)?(?: (?:on|about|regarding|concerning|related to|for|where|"
    r"(?:show|say|find)(?:s|ing)? that|"
    r"(?:deal|work)(?:s|ing)? (?:with|on)|focus(?:es|ing|ed)? on|look(?:s|ing)? (?:at|into)|"
    r"(?:explor|investigat|examin|discuss|address|propos|introduc|present|cover|stud|us|analy[sz]|"
    r"mention|describ|tackl|consider|involv)(?:e|es|ed|s|y|ies|ying|ing)?))?"
)
_REQUEST = re.compile(
    rf"^(?:{'|'.join(_OPENERS)}) ?{_ADJECTIVES}{PAPERS}\b{_LINK}\b[ ,:]*"
    r"|^(?:has|have|did|does) (?:any|some)(?:one|body) (?:ever )?",
    re.IGNORECASE,
)
_CLOSING_REQUEST = re.compile(
    rf"(?<=[.?!] )(?:is|are) there {_ADJECTIVES}{PAPERS}(?: (?:for|on|about) "
    rf"(?:that|this|it))?\W*$",
    re.IGNORECASE,
)
_CHINESE_REQUEST = re.compile(
    "(?:有没有|是否有|哪一?篇|我想找)(?:一[篇种个])?(?:论文|文章|工作|研究)?|的?(?:论文|文章|工作)[？。]?$"
)
_REQUEST_TERMS = frozenset(
    terms(
        "paper research study article literature particularly specifically especially interested "
        "investigate examine discuss delve looking please could suggest"
    )
)
_SHORTEST_CORRECTED = 6


def without_request(query: str) -> str:
    """Drop "are there any papers that…", which says nothing of the papers wanted."""
    query = _CHINESE_REQUEST.sub("", query) or query
    subject = _REQUEST.sub("", _CLOSING_REQUEST.sub("", query), count=1).strip()
    return subject if terms(subject) else query


def keywords_of(query: str, store: Store) -> list[str]:
    """With typos mended, and without the words that only ask for papers."""
    found = terms(" ".join([query, *corrections(query, store).values()]))
    return [term for term in found if term not in _REQUEST_TERMS] or found


def corrections(query: str, store: Store) -> dict[str, str]:
    """For each word that no paper has, the commonest word one slip away that some paper has."""
    typed = dict.fromkeys(re.findall(rf"\b[A-Za-z][a-z]{{{_SHORTEST_CORRECTED - 1},24}}\b", query))
    stems = {word: found[0] for word in typed if (found := terms(word))}
    known = store.frequency(list(stems.values()))
    fixes = {}
    for word in [word for word, stem in stems.items() if not known.get(stem)][:8]:
        if fix := _commonest_neighbour(word.lower(), store):
            fixes[word] = fix
    return fixes


def _commonest_neighbour(word: str, store: Store) -> str | None:
    spellings: dict[str, str] = {}
    for spelling in _slips(word):
        for stem in terms(spelling):
            spellings.setdefault(stem, spelling)
    counts = {stem: n for stem, n in store.frequency(list(spellings)).items() if n}
    return spellings[max(counts, key=counts.__getitem__)] if counts else None


def _slips(word: str) -> Iterator[str]:
    """Swapped, doubled or missed letters. A changed letter too often makes another real word."""
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        if len(tail) > 1:
            yield head + tail[1] + tail[0] + tail[2:]
        if tail[:1] == head[-1]:
            yield head + tail[1:]
        for letter in ascii_lowercase:
            yield head + letter + tail
