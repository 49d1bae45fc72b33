import json
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest

from evals import kills
from rag.errors import InputError, LibraryError
from rag.library.server import client as client_module
from rag.library.server.client import ChromaClient
from rag.library.server.rows import HEAD, PAPERS
from rag.paper import Filters
from rag.settings import DEFAULT_EMBEDDER
from rag.text.terms import terms
from tests.library.samples import BREAD, OWLS, TIDES, nearest, titles, write
from tests.llm_server import dead_url

COLLECTIONS = "/api/v2/tenants/default_tenant/databases/default_database/collections"


@pytest.fixture(scope="module")
def chroma(tmp_path_factory):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    program = shutil.which("chroma", path=Path(sys.executable).parent) or "chroma"
    folder, url = tmp_path_factory.mktemp("chroma"), f"http://127.0.0.1:{port}"
    command = [program, "run", "--path", folder, "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(httpx.TransportError):
                    httpx.get(f"{url}/api/v2/heartbeat", timeout=60)
                    break
                time.sleep(0.1)
            yield url
        finally:
            process.kill()


def empty(url):
    for collection in httpx.get(url + COLLECTIONS).json():
        httpx.delete(f"{url}{COLLECTIONS}/{collection['name']}")


@pytest.fixture
def url(chroma):
    empty(chroma)
    return chroma


@pytest.fixture
def machines(open_store, url):
    return open_store("here", chroma_url=url), open_store("there", chroma_url=url)


@contextmanager
def proxy(upstream, allows=lambda request: True, tls=None):
    """What stands in front of a real server: it checks each request and passes it on."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = httpx.Response(401)
            if allows(self):
                headers = {"Content-Type": "application/json"}
                reply = http.request(self.command, self.path, content=body, headers=headers)
            self.send_response(reply.status_code)
            self.send_header("Content-Length", str(len(reply.content)))
            self.end_headers()
            self.wfile.write(reply.content)

        do_POST = do_DELETE = do_GET

        def log_message(self, *arguments):
            pass

    with (
        httpx.Client(base_url=upstream) as http,
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
    ):
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_a_second_machine_needs_only_the_url_and_follows_every_change(machines):
    here, there = machines
    assert len(there) == 0
    here.add(write("papers.jsonl", OWLS, BREAD))
    assert list(there) == list(here)
    assert there.pending() == 0
    assert nearest(there, "baking bread") == [BREAD.title]

    here.add(TIDES, write("papers.jsonl", replace(OWLS, abstract="Telescopes reveal galaxies.")))
    assert titles(there, there.keyword_search(terms("harbour"), 5)) == [TIDES.title]
    assert nearest(there, "astronomy") == [OWLS.title]
    assert there.add("papers.jsonl").embedded == 0

    there.remove("papers.jsonl")
    assert titles(here) == nearest(here, "astronomy", 5) == [TIDES.title]
    assert here.problems() == there.problems() == []


def test_vector_search_is_answered_by_the_server(open_store, url):
    paths = []
    with proxy(url, lambda request: paths.append(request.path) or True) as address:
        store = open_store(chroma_url=address)
        store.add(OWLS, BREAD)
        assert nearest(store, "birds") == [OWLS.title]
    assert any(path.endswith("/query") for path in paths)


def test_a_folders_own_papers_are_not_uploaded(open_store, url):
    open_store().add(OWLS)
    open_store(chroma_url=url).add(BREAD)
    assert titles(open_store("there", chroma_url=url)) == [BREAD.title]
    assert titles(open_store()) == [OWLS.title]


def test_machines_that_add_at_once_agree(open_store, url, synthetic, tmp_path):
    settings = replace(synthetic, chroma_url=url)
    stores = [open_store(name, settings) for name in ("here", "there")]
    shared, *own = (kills.write_papers(tmp_path / f"{name}.jsonl", 140) for name in "abc")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda store, file: store.add(shared, file), stores, own))
    stores.append(open_store("third", settings))
    assert [(len(store), store.pending()) for store in stores] == [(420, 0)] * 3
    stores[2].remove(shared)
    assert [len(store) for store in stores] == [280] * 3
    assert kills.unreachable(stores[0], 20) == []


@pytest.mark.parametrize("writes", [0, 1, 2])
def test_an_upload_that_breaks_off_is_finished_by_the_next_add(open_store, url, writes):
    left = [writes]

    def allows(request):
        left[0] -= request.path.endswith("/upsert")
        return left[0] >= 0

    with proxy(url, allows) as address:
        store = open_store(chroma_url=address)
        with pytest.raises(LibraryError):
            store.add(OWLS, BREAD)
        left[0] = 99
        assert "rag add" in store.problems()[0]
        assert store.add().embedded == 0
    assert nearest(open_store("there", chroma_url=url), "birds", 5) == [OWLS.title, BREAD.title]


def test_a_server_that_lost_its_data_gets_it_back(machines, open_store, url):
    here, there = machines
    here.add(OWLS, BREAD)
    assert len(there) == 2
    empty(url)
    assert nearest(there, "birds") == [OWLS.title]
    assert there.add().embedded == 0
    assert nearest(open_store("third", chroma_url=url), "birds", 5) == titles(here)


def test_lost_vectors_are_searched_here_until_they_are_put_back(machines, open_store, url):
    here, _ = machines
    here.add(OWLS, BREAD)
    [name] = [c["name"] for c in httpx.get(url + COLLECTIONS).json() if c["name"] != PAPERS]
    httpx.delete(f"{url}{COLLECTIONS}/{name}")
    assert nearest(here, "birds") == [OWLS.title]
    assert "rag add" in here.problems()[0]
    here.add()
    third = open_store("third", chroma_url=url)
    assert (len(third), third.pending(), third.problems()) == (2, 0, [])


def test_other_machines_follow_a_new_embedder(open_store, url, synthetic):
    here, there = (
        open_store(name, chroma_url=url, embedder_url=synthetic.embedder_url) for name in "ab"
    )
    here.add(OWLS, BREAD)
    assert there.embedder_name == DEFAULT_EMBEDDER
    here.reindex("synthetic")
    assert (there.embedder_name, there.pending(), kills.unreachable(there)) == ("synthetic", 0, [])
    assert len(httpx.get(url + COLLECTIONS).json()) == 2
    there.reindex()
    assert here.problems() == kills.unreachable(here) == []
    with pytest.raises(LibraryError, match="rag reindex"):
        open_store("third", chroma_url=url, embedder=DEFAULT_EMBEDDER)


def test_a_newer_format_on_the_server_is_refused(open_store, url):
    with closing(ChromaClient(url, None)) as client:
        client.upsert(client.create(PAPERS), [HEAD], [[1.0]], [json.dumps({"format": 2})])
    with pytest.raises(LibraryError, match="format 2"):
        open_store(chroma_url=url)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_token_and_tls(open_store, url, monkeypatch):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", *request.split(), *names], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    with proxy(
        url, lambda request: request.headers["Authorization"] == "Bearer ok", tls
    ) as address:
        with pytest.raises(LibraryError, match="SSL_CERT_FILE"):
            open_store(chroma_url=address, chroma_token="ok")
        monkeypatch.setenv("SSL_CERT_FILE", "cert.pem")
        with pytest.raises(LibraryError, match="RAG_CHROMA_TOKEN"):
            open_store(chroma_url=address, chroma_token="wrong")
        open_store(chroma_url=address, chroma_token="ok").add(OWLS)
    assert len(open_store("there", chroma_url=url).select(Filters(author="Writer"))) == 1


def test_a_server_that_is_down_is_named_without_its_password(open_store):
    with dead_url() as address, pytest.raises(LibraryError, match="Cannot reach") as caught:
        open_store(chroma_url=address.replace("//", "//user:secret@"))
    assert "secret" not in str(caught.value)


def test_a_server_that_hangs_is_given_up_on(open_store, monkeypatch):
    monkeypatch.setattr(client_module, "QUICK_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(LibraryError, match=r"did not answer within 0\.2 s"):
            open_store(chroma_url=address)


def test_an_address_that_is_not_chromas_is_explained(open_store, url):
    with pytest.raises(InputError, match="RAG_CHROMA_URL"):
        open_store(chroma_url="just words")
    with pytest.raises(LibraryError, match="does not answer like a Chroma server"):
        open_store(chroma_url=f"{url}/elsewhere")
