import threading

import httpx
import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError

import rag
from tests.ui.web.samples import elsewhere
from ui.web import limits
from ui.web.access import Access
from ui.web.page import build_page
from ui.web.workspace import Workspace


def client_of(url, **options):
    return Client(url, verbose=False, analytics_enabled=False, **options)


def join(url, handler, *data):
    dependencies = httpx.get(f"{url}/config").json()["dependencies"]
    number = next(item["id"] for item in dependencies if item["api_name"] == handler)
    body = {"fn_index": number, "data": data, "session_hash": "session"}
    return httpx.post(f"{url}/gradio_api/queue/join", json=body)


def test_the_api_asks_and_searches(library, serve):
    client = client_of(serve(library))
    assert set(client.view_api(return_format="dict")["named_endpoints"]) == {"/ask", "/search"}

    question = "What error rate does it reach?"
    answer = client.predict(question=question, history=["What is QuillNet?"], api_name="/ask")
    assert answer == rag.ask(question, history=["What is QuillNet?"], library=library).to_dict()
    assert "3.1%" in answer["text"]

    hits = client.predict("floods", k=2, venue="NeurIPS", year=2024, api_name="/search")
    assert [hit["paper"]["title"] for hit in hits] == ["TideCast: Forecasting Harbour Floods"]


def test_the_api_refuses_bad_input_and_hides_its_own_faults(library, serve, monkeypatch):
    client = client_of(serve(library))
    for endpoint, arguments, message in [
        ("/ask", {"question": " "}, "empty"),
        ("/ask", {"question": "why " * 5000}, "Shorten it"),
        ("/ask", {"question": 7}, "not text"),
        ("/ask", {"question": "Why?", "history": "one"}, "not a list"),
        ("/ask", {"question": "Why?", "year": "soon"}, "Give a year"),
        ("/search", {"query": "bees", "k": 10**6}, "from 1 to 100"),
    ]:
        with pytest.raises(AppError, match=message):
            client.predict(**arguments, api_name=endpoint)

    def broken(*arguments, **options):
        raise RuntimeError("secret detail")

    monkeypatch.setattr(rag, "search", broken)
    with pytest.raises(AppError) as fault:
        client.predict("bees", api_name="/search")
    assert "secret detail" not in str(fault.value)


def test_a_local_chat_refuses_foreign_hosts_and_origins(library, serve):
    url = serve(library)
    port = url.rpartition(":")[2]
    for headers, status in [
        ({}, 200),
        ({"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}, 200),
        ({"Host": f"[::1]:{port}"}, 200),
        ({"Host": f"other.example:{port}"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "other.example@localhost"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ]:
        response = httpx.get(f"{url}/config", headers=headers)
        assert response.status_code == status, headers
        assert "default-src 'self'" in response.headers["content-security-policy"]


def test_no_file_is_served_and_no_url_is_fetched(library, serve, tmp_path):
    (tmp_path / ".env").write_text("RAG_LLM_KEY=secret")
    url = serve(library)
    database = next(file for file in library.path.iterdir() if "sqlite" in file.name)
    with elsewhere() as (other, asked):
        for route in ("file=", "file/", "proxy=", "file%3D"):
            for target in (".env", tmp_path / ".env", database, f"{other}/relayed"):
                assert httpx.get(f"{url}/gradio_api/{route}{target}").status_code == 403
        remote = {"path": f"{other}/a.bib", "meta": {"_type": "gradio.FileData"}}
        assert join(url, "_add", [remote]).status_code == 400
        assert asked == []
    for route in ("docs", "monitoring", "gradio_api/runs", "gradio_api/deep_link"):
        assert httpx.get(f"{url}/{route}").status_code == 403
    assert "secret" not in httpx.get(f"{url}/static/..%2F..%2F{tmp_path}/.env").text


def test_a_file_on_the_server_cannot_pass_for_an_upload(library, serve, tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("We describe a private plan that nobody else should read. " * 9)
    url = serve(library)
    join(url, "_add", [{"path": str(private), "meta": {"_type": "gradio.FileData"}}])
    events = httpx.get(f"{url}/gradio_api/queue/data?session_hash=session", timeout=60).text
    assert '"success":false' in events
    assert private.exists()


def test_sizes_are_limited_on_the_server(library, serve, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 3000)
    url = serve(library)

    def upload(*sizes):
        files = [("files", ("a.txt", b"x" * size)) for size in sizes]
        return httpx.post(f"{url}/gradio_api/upload", files=files).status_code

    assert [upload(900), upload(1100), upload(900, 900, 900, 900)] == [200, 413, 413]
    assert join(url, "ask", "x" * limits.REQUEST_BYTES).status_code == 413
    assert httpx.post(f"{url}/gradio_api/queue/join", content="[" * 10**5).status_code == 400


def test_a_full_queue_turns_requests_away(library, serve, monkeypatch):
    monkeypatch.setattr(limits, "WAITING_REQUESTS", 2)
    release = threading.Event()
    monkeypatch.setattr(rag, "search", lambda *_, **__: release.wait(120) and [])
    url = serve(library)
    try:
        statuses = [
            join(url, "search", "bees", 1, None, None, None).status_code
            for _ in range(limits.ANSWERS_AT_ONCE + 3)
        ]
    finally:
        release.set()
    assert statuses[0] == 200 and 503 in statuses


def test_logins_guard_the_api_and_guessing_is_slowed(library, serve):
    url = serve(library, local=False, logins={"one": "first"})
    assert httpx.get(f"{url}/config").status_code == 401
    assert httpx.post(f"{url}/gradio_api/call/ask", json={"data": ["Why?"]}).status_code == 401
    assert client_of(url, auth=("one", "first")).predict("bees", api_name="/search")

    guesses = [
        httpx.post(f"{url}/login", data={"username": "one", "password": "wrong"}).status_code
        for _ in range(limits.FAILED_LOGINS_A_MINUTE + 1)
    ]
    assert guesses == [400] * limits.FAILED_LOGINS_A_MINUTE + [429]


def test_a_read_only_chat_has_no_handler_that_writes(library, serve):
    def handlers(**access):
        page = build_page(Workspace(library, Access(**access)))
        return {handler.name for handler in page.fns.values()}

    assert handlers() - handlers(read_only=True) == {"_add", "_report", "_mark", "_remove"}
    url = serve(library, local=False, read_only=True)
    assert httpx.post(f"{url}/gradio_api/upload", files={"files": b"x"}).status_code == 403
    assert httpx.get(url, headers={"Host": "lab.example"}).status_code == 200
