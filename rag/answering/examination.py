"""Which sentences of one abstract answer a question, and whether any does.

A reader model marks the likeliest answer. It always marks something, so its confidence is
weighed against plain signs that the thing asked for is not there. Both sets of weights come from
logistic fits to model-labelled questions.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rag.answer import Evidence
from rag.answering.aspects import BOILERPLATE, gist, sentences_of
from rag.answering.checking.figures import figures_in
from rag.answering.reply import Context, Key
from rag.answering.understanding.asks import Ask, asks_in
from rag.answering.understanding.names import mentions_name, own_names, written_names
from rag.answering.wording import LIGHT_TERMS, lacks_detail
from rag.models.network import Floats
from rag.models.reader import Reading, load_reader
from rag.paper import Paper
from rag.retrieval.ranking import searchable_text
from rag.retrieval.weights import coverage, term_weights
from rag.text.formulas import plain
from rag.text.terms import terms

_SENTENCE_WEIGHTS = {
    "reader": 0.35,
    "shared words": 0.4,
    "figure asked for": 1.15,
    "figure": 0.7,
    "background": -2.0,
    "boilerplate": -0.6,
}
_ANSWER_WEIGHTS = {
    "bias": 2.9,
    "reader": 0.19,
    "name missing": -1.8,
    "no figure": -2.1,
    "figure of another thing": -2.1,
    "figure of that thing": 0.9,
    "name of that thing": 0.4,
    "sought missing": -0.3,
    "unnamed": -2.7,
    "echo": -1.7,
    "two asks": 0.8,
    "words present": 3.0,
    "words missing": -0.7,
    "detail missing": -6.0,  # set, not fitted: it is a rule
}
_LEAST_ODDS = -0.15
_SURE_ODDS = 1.5
_LEAST_SHARE = 0.04
_MOST_SENTENCES = 3
_MOST_WORDS = 90
_UNREAD = -25.0


@dataclass(frozen=True)
class Findings:
    keys: tuple[Key, ...]  # the best sentence for each thing asked
    quotes: tuple[Evidence, ...]  # those, and any close runners-up
    odds: float  # the log-odds that the abstract answers
    unanswered: tuple[str, ...]  # parts of the question that it plainly does not
    asks_for_figures: bool

    @property
    def answers(self) -> bool:
        return self.odds >= _LEAST_ODDS

    @property
    def doubtful(self) -> bool:
        return self.odds < _SURE_ODDS


@dataclass(frozen=True)
class _Marks:
    """For each sentence, the reader's best words in it, and their margin over "no answer"."""

    words: list[str]
    margins: Floats


@dataclass(frozen=True)
class _Abstract:
    paper: Paper
    sentences: list[Evidence]
    texts: list[str]  # the sentences as the models read them

    @classmethod
    def of(cls, paper: Paper) -> "_Abstract":
        sentences = sentences_of(paper)
        return cls(paper, sentences, [plain(sentence.quote) for sentence in sentences])

    @property
    def heading(self) -> str:
        return "" if self.paper.title_derived else f"{plain(self.paper.title)}. "

    @property
    def text(self) -> str:
        return self.heading + " ".join(self.texts)


def examine(question: str, papers: Sequence[Paper], context: Context) -> list[Findings]:
    asks = asks_in(question)
    wordings = [ask.text for ask in asks]
    if len(asks) == 1 and len(wordings[0]) < len(question) - 8:
        wordings.append(question)  # its description of the paper may hold half the question
    abstracts = [_Abstract.of(paper) for paper in papers]
    pairs = [(wording, abstract.text) for abstract in abstracts for wording in wordings]
    readings = iter(load_reader(context.settings).read(pairs))
    weights = term_weights(question, context.store)
    return [
        _findings(question, asks, a, [_marks(next(readings), a) for _ in wordings], weights)
        for a in abstracts
    ]


def _marks(reading: Reading, abstract: _Abstract) -> _Marks:
    words, margins, start = [], [], len(abstract.heading)
    for text in abstract.texts:
        best = reading.best_within(start, start + len(text))
        words.append(abstract.text[best[0] : best[1]] if best else "")
        margins.append(best[2] - reading.null_score if best else _UNREAD)
        start += len(text) + 1
    return _Marks(words, np.array(margins, dtype=np.float32))


def _findings(
    question: str,
    asks: list[Ask],
    abstract: _Abstract,
    marks: list[_Marks],
    weights: dict[str, float],
) -> Findings:
    keys, shares, odds = [], [], []
    for index, ask in enumerate(asks):
        own = marks if len(asks) == 1 else [marks[index]]
        share = _sentence_shares(ask, abstract, own, weights)
        surest = max(own, key=lambda mark: float(mark.margins.max()))
        best = int(share.argmax())
        signs = _answer_signs(question, ask, abstract, surest, weights) | {
            "two asks": len(asks) > 1
        }
        odds.append(sum(_ANSWER_WEIGHTS[name] * value for name, value in signs.items()))
        is_short = ask.form in ("quantity", "thing")
        keys.append(Key(abstract.sentences[best], surest.words[best] if is_short else ""))
        shares.append(share)
    silent = [a.text for a, o in zip(asks, odds, strict=True) if o < -3 and a.form == "quantity"]
    quotes = _with_runners_up(keys, np.max(shares, axis=0), abstract.sentences)
    return Findings(
        tuple(keys), quotes, max(odds), tuple(silent), all(a.form == "quantity" for a in asks)
    )


def _sentence_shares(
    ask: Ask, abstract: _Abstract, marks: list[_Marks], weights: dict[str, float]
) -> Floats:
    """The chance, for each sentence, that it is the one that answers."""
    held = [set(terms(text)) for text in abstract.texts]
    # A word that stands in every sentence points at none of them.
    telling = {
        t: weights.get(t, 0.5) / n for t in terms(ask.text) if (n := sum(t in h for h in held))
    }
    shared = np.array([coverage(telling, text) for text in abstract.texts])
    reader = np.mean([mark.margins - mark.margins.max() for mark in marks], axis=0)
    has_figure = np.array([bool(figures_in(text)) for text in abstract.texts])
    turn = abstract.sentences.index(gist(abstract.paper))
    signs = {
        "reader": np.maximum(reader - reader.max(), -15),
        "shared words": shared / (shared.max() or 1) * (6 if ask.form == "yes_no" else 1),
        "figure asked for": has_figure * (ask.form == "quantity"),
        "figure": has_figure * (ask.form in ("quantity", "thing")),
        "background": (np.arange(len(held)) < turn) * (ask.form != "yes_no"),
        "boilerplate": np.array([bool(BOILERPLATE.search(t)) for t in abstract.texts]),
    }
    if re.search(r"(?i)\b(?:why|problem|wrong|motivat\w+|existing|prior|previous)\b", ask.text):
        del signs["background"]
    scores = np.exp(np.sum([_SENTENCE_WEIGHTS[name] * v for name, v in signs.items()], axis=0))
    return np.asarray(scores / scores.sum(), dtype=np.float32)


def _answer_signs(
    question: str, ask: Ask, abstract: _Abstract, marks: _Marks, weights: dict[str, float]
) -> dict[str, float]:
    best = int(marks.margins.argmax())
    words, sentence, paper = marks.words[best], abstract.texts[best], abstract.paper
    title = set(terms(" ".join(own_names(paper))))
    asked = {t: weights.get(t, 0.5) for t in terms(ask.text) if t not in LIGHT_TERMS | title}
    missing = (1 - coverage(asked, searchable_text(paper))) if asked else 0.0
    sought = set(ask.sought) - LIGHT_TERMS - title or set(ask.sought)
    is_quantity = ask.form == "quantity"
    by_words = ask.form in ("explanation", "yes_no") or not ask.is_sentence
    has_figure = bool(figures_in(sentence)) or "$" in abstract.sentences[best].quote
    return {
        "bias": 1,
        "reader": float(marks.margins[best]),
        "name missing": any(not mentions_name(paper, name) for name in written_names(ask.text)),
        "no figure": is_quantity and not has_figure,
        "figure of another thing": is_quantity and _counts_another_thing(ask, words, sentence),
        "figure of that thing": is_quantity and has_figure and bool(sought & set(terms(sentence))),
        "name of that thing": not is_quantity and _names_one(question, sought, sentence),
        "sought missing": bool(ask.sought) and not sought & set(terms(abstract.text)),
        "unnamed": ask.form == "thing" and _leaves_unnamed(question, ask, words, sentence),
        "echo": not by_words and set(terms(words)) <= set(terms(question)) | title,
        "words present": (1 - missing) if by_words else 0,
        "words missing": missing,
        "detail missing": lacks_detail(ask.text, abstract.text),
    }


def _following(words: str, sentence: str, count: int) -> list[str]:
    """The terms of the marked words and of the few words after them."""
    after = sentence.partition(words)[2].split()[:count] if words else []
    return terms(" ".join([words, *after]))


def _counts_another_thing(ask: Ask, words: str, sentence: str) -> bool:
    """Asked how many videos, the reader marks the "five" of "five languages"."""
    if not (figures_in(words) or re.search(r"\d", words)):
        return True
    return ask.counts and not set(ask.sought) & set(_following(words, sentence, 5))


def _has_new_name(question: str, text: str) -> bool:
    known = set(terms(question))
    return any(not set(terms(name)) <= known for name in written_names(text))


def _names_one(question: str, sought: set[str], sentence: str) -> bool:
    return bool(sought & set(terms(sentence))) and _has_new_name(question, sentence)


def _leaves_unnamed(question: str, ask: Ask, words: str, sentence: str) -> bool:
    """Asked which benchmarks, the reader marks the "popular" of "popular benchmarks"."""
    if not ask.sought or not words:
        return False
    if _has_new_name(question, f"a {words}{sentence.partition(words)[2]}"):
        return False
    return ask.sought[-1] in _following(words, sentence, 3)


def _with_runners_up(
    keys: list[Key], shares: Floats, sentences: list[Evidence]
) -> tuple[Evidence, ...]:
    chosen = list(dict.fromkeys(key.sentence for key in keys))
    for index in np.argsort(-shares):
        sentence = sentences[index]
        if sentence in chosen or shares[index] < _LEAST_SHARE or len(chosen) == _MOST_SENTENCES:
            continue
        if sum(len(s.quote.split()) for s in [*chosen, sentence]) <= _MOST_WORDS:
            chosen.append(sentence)
    return tuple(chosen)
