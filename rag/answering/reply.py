"""What a handler is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rag.answer import Answer, Block, Claim, Evidence, Status
from rag.answering.compose import number, number_claim, say, the_paper
from rag.answering.understanding.intent import Intent
from rag.library.store import Store
from rag.paper import Paper
from rag.retrieval.ranking import Candidate, Finder
from rag.settings import Settings

if TYPE_CHECKING:
    from rag.models.llm import LLM

NEAREST_SHOWN = 3


@dataclass(frozen=True)
class Context:
    store: Store
    settings: Settings
    find: Finder
    llm: "LLM | None" = None

    @classmethod
    def of(cls, store: Store, settings: Settings, find: Finder) -> "Context":
        if not settings.llm_model:
            return cls(store, settings, find)
        from rag.models.llm import load_llm

        return cls(store, settings, find, load_llm(settings))


@dataclass(frozen=True)
class Key:
    """A sentence that answers the question, and the words in it that do, where they are known."""

    sentence: Evidence
    words: str = ""


@dataclass(frozen=True, kw_only=True)
class Reply:
    blocks: tuple[Block, ...]
    status: Status = "answered"
    papers: tuple[Paper, ...] = ()  # every paper that evidence may point into
    about: tuple[Paper, ...] = ()  # sources even though no sentence of theirs is quoted
    related: tuple[Paper, ...] = ()
    withheld: tuple[Claim, ...] = ()
    notices: tuple[str, ...] = ()
    count: int | None = None
    keys: tuple[Key, ...] = ()  # what any other wording of this reply must still say
    doubtful: bool = False  # the quotes may miss the question, so an LLM's refusal stands


def not_found(nearest: Sequence[Candidate] = (), reason: str = "") -> Reply:
    return Reply(
        status="not_found",
        blocks=(say(reason or "No abstract in the library answers this."),),
        related=tuple(candidate.paper for candidate in nearest[:NEAREST_SHOWN]),
    )


def not_stated(paper: Paper) -> Reply:
    text = f"The abstract of {the_paper(paper)} [1] does not say. The full paper may."
    return Reply(status="not_stated", blocks=(say(text),), about=(paper,))


def as_answer(question: str, intent: Intent, reply: Reply) -> Answer:
    blocks, cited = number(reply.blocks, reply.papers)
    sources = list(dict.fromkeys([*cited, *reply.about]))
    order = list(dict.fromkeys([*sources, *reply.related]))
    known = {paper.id: paper for paper in (*reply.papers, *reply.related)}
    withheld = [number_claim(claim, known, order) for claim in reply.withheld]
    return Answer(
        question=question,
        status=reply.status,
        blocks=blocks,
        sources=sources,
        related=order[len(sources) :],
        withheld=withheld,
        notices=list(dict.fromkeys([*intent.notices, *reply.notices])),
        kind=intent.kind,
        understood=intent.understood,
        filters=intent.filters,
        count=reply.count,
    )
