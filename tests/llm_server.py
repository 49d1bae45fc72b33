"""A scripted OpenAI-compatible server on loopback.

    with LLMServer("Foo halves latency [1].") as server:
        rag.ask("What does Foo do?", llm_model="scripted", llm_url=server.url)
        server.requests[0].prompt

Each request gets the next reply, and the last reply is repeated. A reply is a string to stream,
a `Reply`, or a function from the `Request` to either.
"""

import json
import socket
import threading
from collections.abc import Iterable
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from rag.models.llm import load_llm
from rag.settings import Settings

_server_numbers = count()


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return "\n".join(message["content"] for message in self.body["messages"])


@dataclass
class Reply:
    """`chunks` are sent as they are, and may be a generator that waits or never ends."""

    chunks: Iterable[str]
    status: int = 200
    content_type: str = "text/event-stream"
    headers: dict = field(default_factory=dict)


def event(data):
    return f"data: {json.dumps(data, ensure_ascii=False)}\n\n"


def delta(content=None, finish_reason=None, **fields):
    choice = {"index": 0, "delta": {"content": content, **fields}, "finish_reason": finish_reason}
    return event({"object": "chat.completion.chunk", "choices": [choice]})


def streamed(text, *, size=5, finish_reason="stop", prompt_tokens=None):
    """`text` in pieces of `size` characters. With no finish reason the stream just ends."""
    chunks = [delta(text[start : start + size]) for start in range(0, len(text), size)]
    if finish_reason:
        chunks.append(delta(finish_reason=finish_reason))
        if prompt_tokens:
            chunks.append(event({"choices": [], "usage": {"prompt_tokens": prompt_tokens}}))
        chunks.append("data: [DONE]\n\n")
    return Reply(chunks)


def error(status, message, *, headers=None, **fields):
    body = json.dumps({"error": {"message": message, **fields}})
    return Reply([body], status, "application/json", headers or {})


@contextmanager
def dead_url():
    """The address of a port that is ours and on which nothing listens."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unused.getsockname()[1]}/v1"


class LLMServer:
    def __init__(self, *replies):
        self.replies = list(replies)
        self.requests = []
        self.closed = threading.Event()  # for scripted replies to wait on
        self.hung_up = threading.Event()  # a client left before its reply ended
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.script = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        # Clients are cached with what they learnt, and ports get reused.
        self.model = f"scripted-{next(_server_numbers)}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self._http.shutdown()
        self._http.server_close()

    def settings(self, **more):
        return Settings.load(**{"llm_model": self.model, "llm_url": self.url, **more})

    def llm(self, **more):
        return load_llm(self.settings(**more))

    def reply_to(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(request) if callable(reply) else reply
        return streamed(reply) if isinstance(reply, str) else reply


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        script = self.server.script
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = script.reply_to(Request(self.path, headers, body))
        with suppress(OSError):
            self.send_response(reply.status)
            for name, value in {"Content-Type": reply.content_type, **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in reply.chunks:
                self.wfile.write(chunk.encode())
            return
        script.hung_up.set()

    def log_message(self, *_):
        pass
