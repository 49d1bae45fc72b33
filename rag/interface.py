"""The functions of the public interface."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, get_args

from rag.answer import Answer, Check
from rag.answering.compose import with_ids
from rag.answering.handlers.comparison import table_of
from rag.answering.pipeline import answers
from rag.answering.questions import MAX_QUESTION_LENGTH, checked_question, require_papers
from rag.answering.reply import Context, Reply, as_answer
from rag.answering.understanding.intent import Intent
from rag.collection import (
    Folder,
    Library,
    Papers,
    Years,
    chosen_papers,
    filters_for,
    library_in_use,
    store_of,
)
from rag.errors import InputError, RagError
from rag.models.cache import cached_folder, load_network
from rag.models.card import Task
from rag.paper import Filters, Hit, Paper
from rag.retrieval.ranking import Mode, Ranker, searchable_text
from rag.settings import Settings

if TYPE_CHECKING:
    from rag.answering.related_work import RelatedWork

__all__ = ["MAX_QUESTION_LENGTH", "Library", "library_in_use", "store_of"]

History = Sequence[Answer | str]
_PAPERS_PER_SENTENCE = 3


def ask(
    question: str,
    *,
    history: History = (),
    library: Library | Folder | None = None,
    venue: str | None = None,
    year: Years | None = None,
    author: str | None = None,
    papers: Papers | None = None,
    llm_model: str | None = None,
    llm_url: str | None = None,
    llm_key: str | None = None,
) -> Answer:
    """Answer a question from the abstracts, with the evidence for every sentence.

    `history` holds the earlier answers, or the earlier questions. `papers` keeps the answer to
    those papers. `llm_model=""` answers by quoting even where an LLM is set.
    """
    *_, answer = stream(
        question,
        history=history,
        library=library,
        venue=venue,
        year=year,
        author=author,
        papers=papers,
        llm_model=llm_model,
        llm_url=llm_url,
        llm_key=llm_key,
    )
    return answer


def stream(
    question: str,
    *,
    history: History = (),
    library: Library | Folder | None = None,
    venue: str | None = None,
    year: Years | None = None,
    author: str | None = None,
    papers: Papers | None = None,
    llm_model: str | None = None,
    llm_url: str | None = None,
    llm_key: str | None = None,
) -> Iterator[Answer]:
    """Like `ask`, but yields the answer as it grows. The last one is final."""
    question = checked_question(question)
    opened = _with_papers(library)
    settings = Settings.load(llm_model=llm_model, llm_url=llm_url, llm_key=llm_key)
    filters = filters_for(opened, venue, year, author, papers)

    from rag.answering.engine import CitedQueryEngine

    engine = CitedQueryEngine(store_of(opened), settings, filters)
    return engine._answers(question, history)


def ask_once(question: str, history: History, library: Library, filters: Filters) -> Answer:
    """`ask` for a process that then exits.

    The pipeline is the same, but importing llama-index and Chroma would take longer than the
    answer, so it calls the ranker directly and scans the stored vectors.
    """
    question = checked_question(question)
    ranker = Ranker(store_of(_with_papers(library)), Settings.load(), exact=True)
    _preload(ranker)
    context = Context.of(ranker.store, ranker.settings, ranker.find)
    *_, answer = answers(question, history, filters, context)
    return answer


def search(
    query: str,
    k: int = 10,
    *,
    library: Library | Folder | None = None,
    venue: str | None = None,
    year: Years | None = None,
    author: str | None = None,
    papers: Papers | None = None,
    mode: Mode = "reranked",
) -> list[Hit]:
    """The k papers that best match the query, best first."""
    query = checked_question(query)
    _require_count(k)
    if mode not in get_args(Mode):
        raise InputError(f"mode is {mode!r}. Choose one of {', '.join(get_args(Mode))}.")
    opened = _with_papers(library)
    filters = filters_for(opened, venue, year, author, papers)
    found = Ranker(store_of(opened), Settings.load()).find(query, k, filters, mode)
    return [Hit(candidate.paper, candidate.score) for candidate in found]


def similar(
    paper: Paper | str, k: int = 10, *, library: Library | Folder | None = None
) -> list[Hit]:
    """The k papers nearest to a paper, given as such or by id or title."""
    _require_count(k)
    opened = _with_papers(library)
    [model] = chosen_papers(opened, [paper])
    text = searchable_text(model)[:MAX_QUESTION_LENGTH]
    hits = search(text, k + 1, library=opened, mode="fused")
    return [hit for hit in hits if hit.paper.id != model.id][:k]


def check(
    text: str,
    papers: Paper | Sequence[Paper] | None = None,
    *,
    library: Library | Folder | None = None,
) -> Check:
    """Check each sentence against the papers given, or else against the library."""
    from rag.answering.checking.draft import check_text

    settings = Settings.load()
    if papers is not None:
        given = [papers] if isinstance(papers, Paper) else list(papers)
        if not all(isinstance(paper, Paper) for paper in given):
            raise InputError("papers must be rag.Paper objects, such as Paper(abstract='...').")
        return check_text(text, lambda _: given, settings)
    ranker = Ranker(store_of(_with_papers(library)), settings)

    def nearest(sentence: str) -> list[Paper]:
        return [c.paper for c in ranker.find(sentence, _PAPERS_PER_SENTENCE, Filters(), "reranked")]

    return check_text(text, nearest, settings)


def compare(papers: Papers, *, library: Library | Folder | None = None) -> Answer:
    """A table of each paper's problem, method and results."""
    chosen = tuple(with_ids(_chosen(library_in_use(library), papers)))
    question = f"Compare {', '.join(paper.title for paper in chosen)}"
    reply = Reply(blocks=(table_of(chosen),), papers=chosen, about=chosen)
    return as_answer(question, Intent(kind="compare", text=question), reply)


def related_work(papers: Papers, *, library: Library | Folder | None = None) -> "RelatedWork":
    """A related-work draft on these papers, grouped by theme, with every sentence cited."""
    from rag.answering.checking.checker import load_checker
    from rag.answering.related_work import draft
    from rag.models.llm import load_llm

    opened, settings = library_in_use(library), Settings.load()
    chosen, llm = _chosen(opened, papers), load_llm(settings)
    checker = load_checker(settings) if llm else None
    return draft(store_of(opened), chosen, llm=llm, checker=checker, settings=settings)


def warm_up(library: Library) -> None:
    """Fetch and load what a first question would otherwise wait for."""
    from rag.models.entailment import load_entailment
    from rag.models.reader import load_reader

    load_entailment(Settings.load())
    load_reader(Settings.load())
    if len(library):
        ask("Which method is proposed?", library=library, llm_model="")


def _preload(ranker: Ranker) -> None:
    """Loads the later models on another core while the first steps run."""

    def load() -> None:
        with suppress(RagError):  # whoever needs the model reports it
            for name, task in ready:
                load_network(name, task, settings)

    settings = ranker.settings
    wanted: list[tuple[str, Task]] = [(settings.reranker, "reranker"), (settings.reader, "reader")]
    ready = [(name, task) for name, task in wanted if cached_folder(name, task, settings)]
    threading.Thread(target=load).start()


def _with_papers(library: Library | Folder | None) -> Library:
    opened = library_in_use(library)
    require_papers(store_of(opened))
    return opened


def _chosen(library: Library, papers: Papers) -> list[Paper]:
    if not (chosen := chosen_papers(library, papers)):
        raise InputError("No papers were chosen. Name some, or add some to the shortlist.")
    return chosen


def _require_count(k: int) -> None:
    if not isinstance(k, int) or k < 1:
        raise InputError(f"k is {k!r}. Ask for at least 1 paper.")
