"""Reads what a chat server sends: its events, and the answer inside the text."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

# Some chat templates open the reasoning block themselves, so only its end shows in the reply.
# A stream then yields this piece on its own: everything before it was not the answer.
START_OVER = "</think>"

_TAGS = [f"<{end}{name}>" for name in ("think", "thinking", "reasoning") for end in ("", "/")]
_TAG = re.compile("|".join(_TAGS))
_LOOP_PROBE = 60
_LOOP_REPEATS = 6


class Refusal(Exception):
    """The server reported an error, by its status or in the body of a 200."""

    def __init__(self, status: int, body: object, retry_after: str = "") -> None:
        super().__init__(status)
        self.status = status
        self.retry_after = retry_after
        self.text = body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)
        self.message = _message_in(body)


class Garbled(Exception):
    """The reply is not in the chat completions format."""


@dataclass(frozen=True)
class Event:
    text: str = ""
    reasoning: str = ""
    finish_reason: str | None = None
    prompt_tokens: int | None = None


def events(lines: Iterable[str]) -> Iterator[Event]:
    """From server-sent events, or from the one JSON body of a server that does not stream."""
    body = []
    streamed = False
    for line in lines:
        field, _, value = line.lstrip("\ufeff").partition(":")
        if field == "data" and value.strip() == "[DONE]":
            return
        if field == "data" and value.strip():
            streamed = True
            yield _event(_parse(value))
        elif field == "error":
            raise Refusal(200, _parse(value))
        elif field not in ("", "data", "event", "id", "retry"):
            body.append(line)
    if not streamed:
        yield _event(_parse("\n".join(body)))


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        raise Garbled from None


def _event(data: Any) -> Event:
    try:
        if data.get("error") or data.get("object") == "error":
            raise Refusal(200, data)
        choice = (data.get("choices") or [{}])[0]
        delta = choice.get("delta") or choice.get("message") or {}
        tokens = (data.get("usage") or {}).get("prompt_tokens")
        return Event(
            text=_text_in(delta.get("content") or ""),
            reasoning=str(delta.get("reasoning_content") or delta.get("reasoning") or ""),
            finish_reason=choice.get("finish_reason"),
            prompt_tokens=tokens if isinstance(tokens, int) else None,
        )
    except (AttributeError, KeyError, TypeError):
        raise Garbled from None


def _text_in(content: Any) -> str:
    if not isinstance(content, str):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    return str(content).encode(errors="ignore").decode()  # JSON can carry half a character


def _message_in(body: object) -> str:
    if isinstance(body, dict):
        return _message_in(body.get("error") or body.get("message") or body.get("detail") or "")
    return "" if body is None or str(body).lstrip().startswith("<") else str(body)


class ReasoningFilter:
    """Takes `<think>` blocks out of text that arrives in pieces."""

    def __init__(self) -> None:
        self._held = ""  # may be the start of a tag
        self._inside = False
        self.saw_reasoning = False

    def feed(self, piece: str) -> Iterator[str]:
        text = self._held + piece
        while tag := _TAG.search(text):
            closing = tag[0].startswith("</")
            if not self._inside and closing:
                yield START_OVER
            elif not self._inside and tag.start():
                yield text[: tag.start()]
            self._inside, self.saw_reasoning = not closing, True
            text = text[tag.end() :]
        start = text.rfind("<")
        if start < 0 or not any(tag.startswith(text[start:]) for tag in _TAGS):
            start = len(text)
        self._held = text[start:]
        if start and not self._inside:
            yield text[:start]

    def finish(self) -> Iterator[str]:
        if self._held and not self._inside:
            yield self._held


def is_looping(text: str) -> bool:
    """Whether the text ends in words that it has already said several times."""
    return text[-6000:].count(text[-_LOOP_PROBE:]) >= _LOOP_REPEATS and bool(text)
