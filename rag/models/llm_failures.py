"""Words for a server's refusal: the address, the cause and the remedy, and never a key."""

import re

from rag.errors import LLMError
from rag.models.llm_endpoint import Endpoint
from rag.models.llm_reply import Refusal

_OVERFLOW = re.compile(
    r"context[ _](size|length|window|overflow)|n_ctx|(prompt|input) is too long|max_model_len", re.I
)
_STATED_WINDOW = re.compile(
    r"(?:n_ctx|context (?:size|length|window)|maximum model length)"
    r"\W{0,4}(?:(?:is|of|only) )*(\d{3,7})",
    re.I,
)


class PromptTooLong(LLMError):
    """The prompt did not fit. The LLM's `window` has been lowered, so a refitted one may."""


def is_overflow(refusal: Refusal) -> bool:
    return refusal.status != 429 and _OVERFLOW.search(refusal.text) is not None


def stated_window(refusal: Refusal) -> int | None:
    match = _STATED_WINDOW.search(refusal.text)
    return int(match[1]) if match else None


def explain(refusal: Refusal, endpoint: Endpoint, model: str) -> LLMError:
    server, status = f"The LLM server at {endpoint.url}", refusal.status
    said = quote(refusal.message, endpoint)
    if status in (401, 403):
        cause = "refused the key" if endpoint.key else "wants a key"
        return LLMError(
            f"{server} {cause} (HTTP {status}). Set {endpoint.key_setting} to a valid one."
        )
    missing = status == 404 or re.search(
        r"not[ _]found|not exist|invalid model", refusal.text, re.I
    )
    if missing and "model" in refusal.text.lower():
        return LLMError(
            f"{server} has no model {model!r} (HTTP {status}). "
            "Set RAG_LLM_MODEL to one that it serves, or load that one there."
        )
    if status in (404, 405) or "unexpected endpoint" in refusal.text.lower():
        return LLMError(f"{server} has no chat endpoint (HTTP {status}). {check_address(endpoint)}")
    if status in (402, 429):
        return LLMError(
            f"{server} reports a rate or spending limit (HTTP {status}{said}). "
            "Wait and ask again, or check the account's quota."
        )
    remedy = "Check RAG_LLM_MODEL" if 400 <= status < 500 else "Ask again, or see the server's log"
    return LLMError(f"{server} reported an error (HTTP {status}{said}). {remedy}.")


def check_address(endpoint: Endpoint) -> str:
    if endpoint.url.endswith("/v1"):
        return f"Check that {endpoint.url_setting} names an OpenAI-compatible server."
    return f"Check {endpoint.url_setting}: it usually ends in /v1."


def quote(message: str, endpoint: Endpoint) -> str:
    """Another program's words, made safe and short, after a colon."""
    words = "".join(c if c.isprintable() else " " for c in endpoint.redact(message[:2000])).split()
    return f": {' '.join(words)[:200].rstrip('.')}" if words else ""
