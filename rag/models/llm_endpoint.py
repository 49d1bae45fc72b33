"""Where the LLM is, which key it gets, and one request to it under a deadline."""

import base64
import os
import queue
import re
import threading
import time
from collections.abc import Generator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from rag.errors import LLMError
from rag.models.llm_reply import Refusal
from rag.settings import Settings, environment

if TYPE_CHECKING:
    from openai import OpenAI

OPENAI_URL = "https://api.openai.com/v1"
_CONNECT_SECONDS = 5
_MAX_REPLY_CHARACTERS = 20_000_000


@dataclass(frozen=True)
class Endpoint:
    address: str = field(repr=False)  # may hold a password; show `url`
    key: str | None = field(repr=False)
    url_setting: str
    key_setting: str

    @classmethod
    def of(cls, settings: Settings) -> "Endpoint":
        """OpenAI's key goes only to OpenAI's own address setting."""
        if settings.llm_url:
            return cls(settings.llm_url, settings.llm_key, "RAG_LLM_URL", "RAG_LLM_KEY")
        variables = environment()
        address = variables.get("OPENAI_BASE_URL", "").strip() or OPENAI_URL
        if settings.llm_key:
            return cls(address, settings.llm_key, "OPENAI_BASE_URL", "RAG_LLM_KEY")
        key = variables.get("OPENAI_API_KEY", "").strip() or None
        return cls(address, key, "OPENAI_BASE_URL", "OPENAI_API_KEY")

    @property
    def url(self) -> str:
        """Without any password or query, so fit to show."""
        url = re.split(r"[?#]", re.sub(r"^(\w+://)?[^?#]*@", r"\1", self.address))[0]
        return url.rstrip("/").removesuffix("/chat/completions")

    @property
    def is_openai(self) -> bool:
        return re.match(r"https://([\w-]+\.)?api\.openai\.com(/|$)", self.url) is not None

    def redact(self, text: str) -> str:
        """Servers echo keys in their errors, whole or partly masked."""
        parts = self._parts()
        query = [value for _, value in parse_qsl(parts.query)]
        for secret in filter(None, [self.key, unquote(parts.password or ""), *query]):
            text = re.sub(rf"(?<![^\W_]){re.escape(secret[:8])}\S*", "[key]", text)
        return re.sub(r"\bsk-\S+|\S*\*{3,}\S*", "[key]", text)

    def post(self, body: dict[str, Any], deadline: float) -> Generator[str]:
        """The lines of a chat completion. Raises Refusal, TimeoutError or ConnectionError.

        The client's own timeout starts again with every byte, so a thread does the reading.
        """
        client = self._client
        inbox: queue.SimpleQueue[str | Exception | None] = queue.SimpleQueue()
        abandoned = threading.Event()

        def read() -> None:
            try:
                for line in _request(client, body, deadline):
                    if abandoned.is_set():
                        break
                    inbox.put(line)
                inbox.put(None)
            except Exception as error:
                inbox.put(error)

        threading.Thread(target=read, daemon=True).start()
        try:
            while (item := inbox.get(timeout=max(deadline - time.monotonic(), 0))) is not None:
                if isinstance(item, Exception):
                    raise item
                yield item
        except queue.Empty:
            raise TimeoutError from None
        finally:
            abandoned.set()

    def _parts(self) -> SplitResult:
        try:
            parts = urlsplit(self.address)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or not self.address.isprintable() or " " in self.address:
            raise LLMError(
                f"{self.url_setting} is {self.url!r}, which is not a web address. "
                "Set it to one such as http://localhost:11434/v1."
            )
        return parts

    @cached_property
    def _client(self) -> "OpenAI":
        import openai

        parts = self._parts()
        if self.is_openai and not self.key:
            raise LLMError(
                f"There is no key for the LLM at {self.url}. "
                f"Set {self.key_setting}, or set RAG_LLM_URL to use another server."
            )
        if self.key and not re.fullmatch(r"[ -~]+", self.key):
            raise LLMError(f"{self.key_setting} holds a character no key has. Copy the key again.")
        key = self.key or "none"  # without one, the client would send OPENAI_API_KEY
        headers: dict[str, Any] = {}
        if self.url_setting == "RAG_LLM_URL":
            headers = dict.fromkeys(_openai_account_headers(), openai.omit)
        headers["Authorization"] = f"Bearer {key}"
        if parts.username:
            login = unquote(f"{parts.username}:{parts.password or ''}")
            headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
        local = parts.hostname in ("localhost", "127.0.0.1", "::1")  # never through a proxy
        return openai.OpenAI(
            base_url=self.url,
            api_key=key,
            max_retries=0,
            default_headers=headers,
            default_query=dict(parse_qsl(parts.query)),
            http_client=openai.DefaultHttpxClient(trust_env=not local),
        )


def _openai_account_headers() -> list[str]:
    """Those that the client fills from the environment, for whichever server it talks to."""
    custom = re.findall(r"^\s*([^:\s]+)\s*:", os.environ.get("OPENAI_CUSTOM_HEADERS", ""), re.M)
    names = ["OpenAI-Organization", "OpenAI-Project", *custom]
    return [name for name in names if name.lower() != "authorization"]


def _request(client: "OpenAI", body: dict[str, Any], deadline: float) -> Generator[str]:
    import httpx2
    import openai

    seconds = max(deadline - time.monotonic(), 0.001)
    timeout = openai.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))
    received = 0
    try:
        completions = client.chat.completions.with_streaming_response
        with completions.create(**body, timeout=timeout) as response:
            unfinished = ""
            for text in response.iter_text():
                received += len(text)
                if time.monotonic() > deadline or received > _MAX_REPLY_CHARACTERS:
                    raise TimeoutError
                # Not iter_lines, which also breaks at the Unicode separators that JSON may hold.
                *lines, unfinished = (unfinished + text).split("\n")
                yield from (line.rstrip("\r") for line in lines)
            yield unfinished
    except openai.APIStatusError as error:
        retry_after = error.response.headers.get("retry-after", "")
        raise Refusal(error.status_code, error.body, retry_after) from None
    except (openai.APIError, httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        if time.monotonic() >= deadline:
            raise TimeoutError from None
        raise ConnectionError(str(error.__cause__ or error)) from None
