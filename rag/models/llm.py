"""A chat model behind any OpenAI-compatible server."""

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from typing import Any

from rag.errors import LLMError
from rag.models import llm_failures as failures
from rag.models.llm_endpoint import Endpoint
from rag.models.llm_reply import START_OVER, Garbled, ReasoningFilter, Refusal, events, is_looping
from rag.models.tokens import count_tokens
from rag.settings import Settings

Message = dict[str, str]

_CHARACTERS_PER_TOKEN = 8  # generous: this cap is for servers that ignore the token limit
_REASONING_TOKENS = 4096
_SMALLEST_WINDOW = 512
_SMALLEST_TRUNCATION = 1000  # a lower count is a server leaving out what it had cached
_LONGEST_RETRY_WAIT = 5.0


class _OnlyReasoning(LLMError):
    """The model reasoned until its tokens ran out."""


class LLM:
    """Remembers what its server objects to, so that each objection costs one request."""

    def __init__(self, model: str, endpoint: Endpoint, window: int, timeout: float) -> None:
        self.model = model
        self.url = endpoint.url
        self.window = window  # lowered when the server turns out to have a smaller one
        self._endpoint = endpoint
        self._timeout = timeout
        self._objections: frozenset[str] = frozenset()
        self._reasoning_tokens = 0

    def complete(self, messages: Sequence[Message], max_tokens: int) -> str:
        return "".join(self.stream(messages, max_tokens)).rpartition(START_OVER)[2].strip()

    def stream(self, messages: Sequence[Message], max_tokens: int) -> Generator[str]:
        """The reply in pieces, without its reasoning; but see START_OVER.

        A reply that is empty, unfinished or endless raises LLMError after the pieces there were.
        """
        deadline = time.monotonic() + self._timeout
        may_retry = True
        while True:
            objections, extra, started = self._objections, self._reasoning_tokens, False
            body = self._body(messages, max_tokens + extra, objections)
            try:
                with closing(self._reply(body, max_tokens + extra, deadline)) as pieces:
                    for piece in pieces:
                        started = True
                        yield piece
                return
            except _OnlyReasoning:
                if started or extra:
                    raise
                self._reasoning_tokens = _REASONING_TOKENS
            except Refusal as refusal:
                if failures.is_overflow(refusal):
                    raise self._overflow(refusal, extra) from None
                if not started and (objection := _objection(refusal, objections)):
                    self._objections |= {objection}
                    continue
                wait = _retry_wait(refusal)
                if started or not may_retry or wait is None or time.monotonic() + wait > deadline:
                    raise failures.explain(refusal, self._endpoint, self.model) from None
                may_retry = False
                time.sleep(wait)

    def _body(
        self, messages: Sequence[Message], max_tokens: int, objections: frozenset[str]
    ) -> dict[str, Any]:
        # OpenAI's newer models reject max_tokens; Ollama and others ignore its successor.
        newer = self._endpoint.is_openai != ("limit" in objections)
        if "system" in objections and len(messages) > 1 and messages[0]["role"] == "system":
            merged = f"{messages[0]['content']}\n\n{messages[1]['content']}"
            messages = [{"role": "user", "content": merged}, *messages[2:]]
        body = {
            "model": self.model,
            "messages": list(messages),
            "stream": True,
            "stream_options": {"include_usage": True},
            "temperature": 0,
            "max_completion_tokens" if newer else "max_tokens": max_tokens,
        }
        return {name: value for name, value in body.items() if name not in objections}

    def _reply(self, body: dict[str, Any], max_tokens: int, deadline: float) -> Generator[str]:
        server = f"The LLM server at {self.url}"
        try:
            with closing(self._endpoint.post(body, deadline)) as lines:
                prompt_tokens = yield from self._read(lines, max_tokens)
        except TimeoutError:
            raise LLMError(
                f"{server} did not finish within {self._timeout:g} s. "
                "Raise RAG_LLM_TIMEOUT, or use a quicker model."
            ) from None
        except ConnectionError as error:
            cause = failures.quote(str(error), self._endpoint)
            raise LLMError(
                f"{server} cannot be reached or dropped the connection{cause}. "
                f"Start the server, or correct {self._endpoint.url_setting}."
            ) from None
        except Garbled:
            remedy = failures.check_address(self._endpoint)
            raise LLMError(f"{server} sent something that is not a chat reply. {remedy}") from None
        self._require_whole_prompt(body["messages"], prompt_tokens)

    def _read(self, lines: Iterator[str], max_tokens: int) -> Generator[str, None, int | None]:
        """Yields the answer's pieces; returns how many prompt tokens the server says it read."""
        reasoning = ReasoningFilter()
        raw, answered, reasoned = "", False, False
        finish_reason = prompt_tokens = None
        limit = max_tokens * _CHARACTERS_PER_TOKEN
        for event in events(lines):
            text = event.text[: limit + 1 - len(raw)]
            raw += text
            reasoned |= bool(event.reasoning)
            finish_reason = event.finish_reason or finish_reason
            prompt_tokens = event.prompt_tokens or prompt_tokens
            for piece in reasoning.feed(text):
                if answered or piece.strip():
                    answered = piece != START_OVER
                    yield piece
            if len(raw) > limit:
                finish_reason = "length"
                break
            if is_looping(raw):
                raise self.repetition()
        yield from reasoning.finish()
        # OpenAI hides its reasoning, so a limit reached with no text at all means the same.
        if not answered and finish_reason == "length":
            raise self._only_reasoning()
        if answered and finish_reason in ("length", "content_filter", "error", "abort", None):
            raise self._cut_short(finish_reason)
        if not answered:
            what = "only reasoning" if reasoned or reasoning.saw_reasoning else "an empty reply"
            raise LLMError(
                f"The LLM at {self.url} sent {what}. Ask again, or set RAG_LLM_MODEL to a chat "
                f"model. {failures.check_address(self._endpoint)}"
            )
        return prompt_tokens

    def repetition(self) -> LLMError:
        return LLMError(
            f"The LLM at {self.url} kept repeating itself and was stopped. "
            "A larger model does this less."
        )

    def _cut_short(self, finish_reason: str | None) -> LLMError:
        cause, remedy = {
            "length": ("the token limit", "Ask a narrower question, or raise RAG_LLM_WINDOW"),
            "content_filter": ("the server's content filter", "Reword the question"),
        }.get(finish_reason or "", ("the server", "Ask again, or see the server's log"))
        return LLMError(f"The reply from {self.url} was cut short by {cause}. {remedy}.")

    def _only_reasoning(self) -> LLMError:
        return _OnlyReasoning(
            f"The LLM at {self.url} spent all its tokens on reasoning. "
            "Turn its reasoning off, or raise RAG_LLM_WINDOW and the server's context size."
        )

    def _overflow(self, refusal: Refusal, reasoning_tokens: int) -> LLMError:
        if reasoning_tokens:
            self._reasoning_tokens = 0
            return self._only_reasoning()
        stated = failures.stated_window(refusal)
        smaller = stated if stated and stated < self.window else self.window * 2 // 3
        self.window = max(smaller, min(_SMALLEST_WINDOW, self.window))
        return failures.PromptTooLong(
            f"The prompt is too long for the LLM at {self.url}. "
            "Set RAG_LLM_WINDOW to the server's context size, or raise that size."
        )

    def _require_whole_prompt(self, messages: Sequence[Message], read: int | None) -> None:
        """Ollama drops what does not fit and says nothing."""
        # Tokenizers agree well enough on ASCII only.
        text = " ".join(message["content"] for message in messages)
        sent = count_tokens(text.encode("ascii", "ignore").decode())
        if read and _SMALLEST_TRUNCATION <= read < sent * 0.8:
            self.window = min(self.window, read)
            raise LLMError(
                f"The LLM at {self.url} read only {read} of about {sent} prompt tokens. Raise the "
                "server's context size (OLLAMA_CONTEXT_LENGTH for Ollama), or lower RAG_LLM_WINDOW."
            )


def _objection(refusal: Refusal, known: frozenset[str]) -> str | None:
    """The part of the request that the server names as its reason, if that is news."""
    if refusal.status not in (400, 422, 500):
        return None
    names = {
        "max_tokens": "limit",
        "max_completion_tokens": "limit",
        "temperature": "temperature",
        "stream_options": "stream_options",
        "system role": "system",
        "'system'": "system",
    }
    named = (part for word, part in names.items() if word in refusal.text.lower())
    return next((part for part in named if part not in known), None)


def _retry_wait(refusal: Refusal) -> float | None:
    """Someone is waiting, and quotes are at hand: only a short pause is worth it."""
    if refusal.status not in (408, 429, 500, 502, 503, 504, 529):
        return None
    try:
        wait = float(refusal.retry_after or 0.5)
    except ValueError:
        return None
    return wait if 0 <= wait <= _LONGEST_RETRY_WAIT else None


def load_llm(settings: Settings) -> LLM | None:
    """None unless a model is named. Nothing is contacted, or found wrong, until it is asked."""
    if not settings.llm_model:
        return None
    endpoint = Endpoint.of(settings)
    return _shared(settings.llm_model, endpoint, settings.llm_window, settings.llm_timeout)


_shared = lru_cache(maxsize=16)(LLM)
