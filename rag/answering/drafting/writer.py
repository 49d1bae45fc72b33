"""Asks the LLM, and yields its answer as each sentence passes the checker."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from rag.answer import Answer, Evidence
from rag.answering.checking.checker import Checker
from rag.answering.drafting.fitting import Prompt, fit
from rag.answering.drafting.markdown import ReplyReader, Sentence
from rag.answering.drafting.review import Draft, Review
from rag.errors import LLMError
from rag.models.llm import LLM
from rag.models.llm_failures import PromptTooLong
from rag.models.llm_reply import START_OVER
from rag.paper import Paper
from rag.settings import Settings

__all__ = ["Draft", "write"]

_FITTINGS = 3
_MOST_REPEATS = 3


def write(
    question: str,
    papers: Sequence[Paper],
    *,
    llm: LLM,
    checker: Checker,
    settings: Settings,
    history: Sequence[Answer] = (),
    key_sentences: Sequence[Evidence] = (),
) -> Iterator[Draft]:
    """Snapshots of the draft, the last one final. A failure of the LLM becomes a notice."""
    draft = Draft()
    if not papers:
        yield replace(draft, declined=True)
        return
    notices: list[str] = []
    for tries_left in reversed(range(_FITTINGS)):
        try:
            prompt = fit(question, papers, key_sentences, history, llm.window)
            for latest in _drafts(question, prompt, llm, checker, settings):
                if latest != draft:
                    draft = latest
                    yield draft
            if prompt.shortened:
                notices.append(
                    f"The LLM read only part of the abstracts, to fit {llm.window} tokens. "
                    "Raise RAG_LLM_WINDOW if the server allows more."
                )
        except LLMError as error:
            if isinstance(error, PromptTooLong) and tries_left and draft == Draft():
                continue
            notices.append(str(error))
        break
    yield replace(draft, notices=tuple(notices))


def _drafts(
    question: str, prompt: Prompt, llm: LLM, checker: Checker, settings: Settings
) -> Iterator[Draft]:
    def start() -> tuple[ReplyReader, Review]:
        review = Review(question, prompt.papers, checker, show_withheld=settings.show_withheld)
        return ReplyReader(prompt.papers), review

    def reviewed(sentences: Iterable[Sentence]) -> Iterator[Draft]:
        for sentence in sentences:
            review.add(sentence)
            yield review.draft()

    reader, review = start()
    try:
        with closing(llm.stream(prompt.messages, prompt.reply_tokens)) as pieces:
            for piece in pieces:
                if piece == START_OVER:
                    reader, review = start()
                    yield review.draft()
                    continue
                yield from reviewed(reader.feed(piece))
                if review.repeats > _MOST_REPEATS:
                    raise llm.repetition()
    except LLMError:
        yield from reviewed(reader.finish(cut_short=True))
        raise
    yield from reviewed(reader.finish(cut_short=False))
    review.end_list()
    yield review.draft()
