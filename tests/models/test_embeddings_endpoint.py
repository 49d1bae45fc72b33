import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from rag.errors import ModelError
from rag.models.embedder import load_embedder
from rag.settings import DEFAULT_EMBEDDER, Settings


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers.get("Authorization"), body))
        rows = [
            {"index": n, "embedding": vector}
            for n, vector in enumerate(self.server.embed(body["input"]))
        ]
        status, text = (self.server.replies or [(200, json.dumps({"data": rows[::-1]}))]).pop(0)
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.replies = [], []
        server.embed = lambda texts: [[len(text), 1] for text in texts]
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_vectors_come_in_order_in_batches_and_without_openais_key(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-other")
    embedder = load_embedder("served", Settings(embedder_url=server.url))
    vectors = embedder.embed_documents(["x" * n for n in range(1, 41)])
    assert vectors[:, 0] / vectors[:, 1] == pytest.approx(range(1, 41))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)
    assert embedder.dimension == 2
    assert [(path, key, body["encoding_format"]) for path, key, body in server.requests] == [
        ("/v1/embeddings", None, "float")
    ] * 2


def test_a_known_model_gets_its_prefix_and_a_busy_server_another_try(server):
    server.replies = [(429, "busy")]
    settings = Settings(embedder_url=server.url, embedder_key="secret")
    load_embedder("nomic-embed-text:latest", settings).embed_queries(["why"])
    sent = [(key, body["input"]) for _, key, body in server.requests]
    assert sent == [("Bearer secret", ["search_query: why"])] * 2


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([(401, "bad key\nsecret-key")], "401.*RAG_EMBEDDER_KEY"),
        ([(404, "no such model")], "no such model"),
        ([(503, "loading")] * 4, "503"),
        ([(200, "<html>")], "one vector for each text"),
        ([(200, '{"data": []}')], "one vector for each text"),
        ([(200, '{"data": [{"embedding": [NaN, 1]}]}')], "one vector for each text"),
    ],
)
def test_a_failure_is_one_line_without_the_key(server, replies, message):
    server.replies = list(replies)
    embedder = load_embedder("served", Settings(embedder_url=server.url, embedder_key="secret-key"))
    with pytest.raises(ModelError, match=message) as failure:
        embedder.embed_queries(["why"])
    line = str(failure.value)
    assert server.url in line and "secret" not in line and "\n" not in line


def test_a_dead_port_and_a_bad_address_are_named():
    with socket.socket() as closed, pytest.raises(ModelError, match="cannot be reached"):
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        load_embedder("served", Settings(embedder_url=url)).embed_queries(["why"])
    with pytest.raises(ModelError, match="RAG_EMBEDDER_URL"):
        load_embedder("served", Settings(embedder_url="not an address"))


def test_the_default_embedder_stays_local_and_is_found_to_be_english_only(server):
    local = load_embedder(DEFAULT_EMBEDDER, Settings.load(embedder_url=server.url))
    assert local.embed_queries(["why"]).shape == (1, 384) and server.requests == []
    server.embed = lambda texts: local.embed_documents(texts).tolist()
    assert not load_embedder("english", Settings(embedder_url=server.url)).multilingual
    server.embed = lambda texts: np.eye(len(texts)).tolist()
    assert load_embedder("aligned", Settings(embedder_url=server.url)).multilingual
