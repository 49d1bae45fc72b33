"""The names in a question, and the papers that own them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from rag.library.store import Store
from rag.paper import Filters, Paper
from rag.retrieval.query import corrections
from rag.text.formulas import plain
from rag.text.labels import coined_names, title_head
from rag.text.terms import CJK, STOP_WORDS, terms, words

_TOKEN = re.compile(rf"[^\W_{CJK}]+(?:[-–.+_][^\W_{CJK}]+)*\+*")
_WITH_CAPITAL = re.compile(r"(?<![\w–-])(?!(?<=\. )[A-Z][a-z]+ )[a-z\d-]*[A-Z][\w+–-]*")
_VERSION = re.compile(r" (?:v?\d(?:\.\d)?)\b(?![.,]?\d|[-%])")
_LONGEST_NAME = 6  # words
_LONGEST_TITLE = 30
_RARE = 12  # papers; a commoner word in small letters is not worth looking up as a name
_COMMON = 1000  # papers
_CANDIDATES = 8


@dataclass(frozen=True)
class Mention:
    """A name in the question that is one paper's title or coinage."""

    text: str
    start: int
    paper: Paper


def find_mentions(question: str, store: Store, filters: Filters) -> list[Mention]:
    """In the question's order, one for each paper named."""
    fixes = corrections(question, store)
    tokens = list(_TOKEN.finditer(question))
    spelled = [fixes.get(token[0], token[0]) for token in tokens]
    owners = _owners(_candidates(spelled, store, filters), spelled)
    mentions: dict[str, Mention] = {}
    at = 0
    while at < len(tokens):
        for end in range(min(len(tokens), at + _LONGEST_TITLE), at, -1):
            said = question[tokens[at].start() : tokens[end - 1].end()]
            owner = owners.get(squash("".join(spelled[at:end])))
            if owner and _means_the_paper(said, owner, store):
                version = _VERSION.match(question, tokens[end - 1].end())
                if not version or mentions_name(owner, said + version[0]):  # Llama 3 is not Llama
                    mentions.setdefault(owner.id, Mention(said, tokens[at].start(), owner))
                at = end - 1
                break
        at += 1
    return list(mentions.values())


def written_names(question: str) -> list[str]:
    """Words written as names are: GSM8K, LoRA, Mamba-2, AlphaFold 3, Canada."""
    tokens = list(_TOKEN.finditer(question))
    shouted = not any(token[0].islower() for token in tokens) and len(tokens) > 3
    names = []
    for token in tokens:
        opens_sentence = bool(re.search(r"(?:^|[.?!:] )\W*$", question[: token.start()]))
        capitalised = token[0][0].isupper() and not opens_sentence and len(token[0]) > 1
        if token[0].lower() in STOP_WORDS or (shouted and token[0].isalpha()):
            continue
        if is_coinage(token[0]) or capitalised:
            version = _VERSION.match(question, token.end())
            names.append(token[0] + (version[0] if version else ""))
    return names


def subject_names(question: str) -> list[str]:
    """Names that the question is about, unlike the data set in "how does it do on MNIST?"."""
    cue = r"(?i:^|\b(?:is|does|did|do|was|can|explain|summari[sz]e|about) )"
    return [
        name
        for name in written_names(question)
        if re.search(rf"{cue}{re.escape(name)}|{re.escape(name)}['’]s", question)
    ]


def own_names(paper: Paper) -> list[str]:
    return [*_title_names(paper), *_coined(paper)]


def handle(paper: Paper) -> str | None:
    """The one word that the paper goes by, if it has one."""
    return next((name for name in own_names(paper) if " " not in name), None)


def without_titles(question: str, papers: Iterable[Paper]) -> str:
    """A long title would drown the rest of the question."""
    for name in (name for paper in papers for name in _title_names(paper)):
        if len(name.split()) > 3:
            question = re.sub(re.escape(name), "the method", question, flags=re.IGNORECASE)
    return question


def is_coinage(word: str) -> bool:
    """Has a capital after its first letter, or is letters followed by digits."""
    return any(letter.isupper() for letter in word[1:]) or bool(re.match(r"[A-Za-z]+-?\d", word))


def squash(text: str) -> str:
    """The spelling that "Goal-Step", "goal step" and "GoalStep" share."""
    return "".join(words(text.replace("+", "plus")))


def mentions_name(paper: Paper, name: str) -> bool:
    """Whether the paper has the name, however hyphenated, or the words that it abbreviates."""
    text_words = words(plain(f"{paper.title} {paper.abstract}"))
    bare = re.sub(r"(?<=[A-Z])s$|-(?:based|like|style|[a-z]+ed)$", "", name)
    letters = "".join(words(bare))
    if re.search(rf"\b{' ?'.join(letters)}(?:s|v?\d+[a-z]?)?\b", " ".join(text_words)):
        return True
    if not is_coinage(bare):
        return set(terms(bare)) <= set(terms(" ".join(text_words)))
    initials = "".join(word[0] for word in text_words)
    return bare.isupper() and letters in initials and _spelled_out(letters, text_words, initials)


def _spelled_out(letters: str, text_words: list[str], initials: str) -> bool:
    """Initials meet by chance, but seldom with a content word at both ends."""
    return any(
        not {text_words[run.start()], text_words[run.end() - 1]} & STOP_WORDS
        for run in re.finditer(re.escape(letters), initials)
    )


def _candidates(tokens: list[str], store: Store, filters: Filters) -> list[Paper]:
    frequency = store.frequency(terms(" ".join(tokens)))
    # Common words are slow to look up, and a name or a title has rarer ones.
    telling = {term for term, count in frequency.items() if count <= _COMMON}
    queries = [sorted(telling) or list(frequency)]
    for token in dict.fromkeys(tokens):
        counts = [frequency.get(term, 0) for term in terms(token)]
        if counts and (not token.islower() or "-" in token or 0 < min(counts) <= _RARE):
            queries.append([term for term in terms(token) if term in telling])
    found = (
        id_
        for query in queries[:16]
        for id_ in store.keyword_search(query, _CANDIDATES, filters, title_weight=10.0)
    )
    return store.get(list(dict.fromkeys(found)))


def _owners(papers: list[Paper], tokens: list[str]) -> dict[str, Paper]:
    """A title's claim to a name beats an abstract's."""
    asked = {_bare(token) for token in tokens} | {_bare(a + b) for a, b in pairwise(tokens)}
    asked -= STOP_WORDS
    # Finding what an abstract coins is slow, so it must first have a word asked for, in capitals.
    likely = [p for p in papers if asked & set(map(_bare, _WITH_CAPITAL.findall(p.abstract)))]
    owners: dict[str, Paper] = {}
    for names_of, among in ((_title_names, papers), (_coined, likely), (_repeated, likely)):
        for paper in among:
            for name in names_of(paper):
                owners.setdefault(squash(name), paper)
    return {name: paper for name, paper in owners.items() if len(name) > 1}


def _bare(token: str) -> str:
    return token.lower().replace("-", "").replace("–", "").replace("+", "")


def _title_names(paper: Paper) -> Iterator[str]:
    title = plain(paper.title)
    yield title
    head = title_head(title)
    if head != title and len(head.split()) <= _LONGEST_NAME:
        yield head
    if short := re.fullmatch(r"(.+) \((\S+)\)", head):
        yield from short.groups()


@lru_cache(maxsize=4096)
def _coined(paper: Paper) -> list[str]:
    return coined_names(paper.abstract)


@lru_cache(maxsize=4096)
def _repeated(paper: Paper) -> list[str]:
    """A coinage that an abstract goes on using is its own, if no other paper has it."""
    counts = Counter(filter(is_coinage, _WITH_CAPITAL.findall(plain(paper.abstract))))
    return [name for name, count in counts.items() if count > 1 and len(name) > 4]


def _rare(store: Store) -> int:
    return min(_RARE, max(3, len(store) // 20))


def _means_the_paper(said: str, owner: Paper, store: Store) -> bool:
    """False for a name that is also a plain term, such as "audit" or "test-time training"."""
    if not terms(said):
        return False
    if len(said.split()) > _LONGEST_NAME:
        return True
    users = store.having([terms(said)], Filters())
    if len(users) > 1 and squash(said) not in map(squash, own_names(owner)):
        return False
    in_title = squash(said) in map(squash, _title_names(owner))
    if is_coinage(said) and " " not in said:
        return (in_title and not owner.title_derived) or len(users) <= _rare(store)
    if said[0].isupper() and in_title and said in owner.title and ":" in owner.title:
        return len(users) <= 3 * _rare(store)
    in_small_letters = re.compile(rf"(?<![\w/.-]){re.escape(said.lower())}(?![\w/-])")
    return len(users) <= _rare(store) and not any(
        in_small_letters.search(paper.abstract) for paper in store.get(users)
    )
