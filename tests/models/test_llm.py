import itertools
import json
import logging

import pytest

from rag.errors import LLMError
from rag.models.llm import load_llm
from rag.models.llm_failures import PromptTooLong
from rag.settings import Settings
from tests.llm_server import LLMServer, Reply, dead_url, delta, error, event, streamed

HELLO = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}]
KEY = "secret-0123456789abcdef"


def failure(llm, messages=HELLO, max_tokens=100):
    """The text that arrived before the error, and the error's message."""
    pieces = []
    with pytest.raises(LLMError) as raised:
        for piece in llm.stream(messages, max_tokens):
            pieces.append(piece)
    message = str(raised.value)
    assert "\n" not in message
    return "".join(pieces), message


def test_no_llm_is_used_unless_a_model_is_named(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert load_llm(Settings.load()) is None


def test_a_reply_arrives_in_pieces():
    with LLMServer("Good morning\u2028to 你.") as server:
        pieces = list(server.llm().stream(HELLO, 50))
    assert len(pieces) > 1
    assert "".join(pieces) == "Good morning\u2028to 你."
    (request,) = server.requests
    assert request.path == "/v1/chat/completions"
    assert (request.body["max_tokens"], request.body["temperature"]) == (50, 0)


def test_openai_is_the_default_and_says_so_when_it_has_no_key():
    llm = load_llm(Settings.load(llm_model="some-model"))
    assert llm.url == "https://api.openai.com/v1"
    body = llm._body(HELLO, 50, frozenset())
    assert body["max_completion_tokens"] == 50
    assert "max_tokens" not in body
    with pytest.raises(LLMError, match="Set OPENAI_API_KEY"):
        _ = llm._endpoint._client


def test_openai_variables_are_read_from_dotenv(tmp_path):
    with LLMServer("Hi.") as server:
        (tmp_path / ".env").write_text(f"OPENAI_API_KEY={KEY}\nOPENAI_BASE_URL={server.url}\n")
        llm = load_llm(Settings.load(llm_model=server.model))
        assert llm.url == server.url
        assert llm.complete(HELLO, 50) == "Hi."
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("own_key", [None, "mine"])
def test_nothing_of_the_openai_account_goes_to_another_server(monkeypatch, own_key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Token: {KEY}\nauthorization: Bearer {KEY}")
    with LLMServer("Hi.") as server:
        server.llm(llm_key=own_key).complete(HELLO, 50)
    assert KEY not in str(server.requests[0])
    assert server.requests[0].headers["authorization"] == f"Bearer {own_key or 'none'}"


def test_a_local_server_is_not_reached_through_a_proxy(monkeypatch):
    with LLMServer("Hi.") as server, dead_url() as proxy:
        monkeypatch.setenv("http_proxy", proxy.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        assert server.llm().complete(HELLO, 50) == "Hi."


@pytest.mark.parametrize("status", [200, 400, 401, 429, 500])
def test_keys_stay_out_of_errors_and_logs(status, caplog):
    caplog.set_level(logging.DEBUG)
    echo = f"Bad key {KEY} or {KEY[:10]}... or sec****cdef\x1b[2J"
    with LLMServer(error(status, echo, headers={"Retry-After": "0"})) as server:
        llm = server.llm(llm_key=KEY)
        _, message = failure(llm)
    shown = message + caplog.text + repr(vars(llm))
    assert not any(part in shown for part in (KEY[:8], "cdef", "\x1b"))


def test_a_password_in_the_address_is_sent_but_never_shown(caplog):
    caplog.set_level(logging.DEBUG)
    with LLMServer(error(401, "no")) as server:
        _, message = failure(server.llm(llm_url=server.url.replace("//", f"//me:{KEY}@")))
    assert server.requests[0].headers["authorization"].startswith("Basic ")
    assert server.url in message
    assert KEY not in message + caplog.text


def test_a_key_that_cannot_be_sent_is_named_and_not_shown():
    with LLMServer("Hi.") as server:
        _, message = failure(server.llm(llm_key=f"{KEY}\n“x”"))
    assert "RAG_LLM_KEY" in message
    assert KEY not in message


@pytest.mark.parametrize("url", ["localhost:11434", "ftp://127.0.0.1", "http://", "http://[::1"])
def test_a_malformed_address_is_explained(url):
    _, message = failure(load_llm(Settings.load(llm_model="m", llm_url=url)))
    assert "RAG_LLM_URL" in message
    assert "not a web address" in message


@pytest.mark.parametrize("ending", ["/", "/chat/completions"])
def test_an_address_copied_with_its_ending_works(ending):
    with LLMServer("Hi.") as server:
        server.llm(llm_url=server.url + ending).complete(HELLO, 50)
    assert server.requests[0].path == "/v1/chat/completions"


def test_a_dead_port_is_named():
    with dead_url() as url:
        _, message = failure(load_llm(Settings.load(llm_model="m", llm_url=url)))
    assert url in message
    assert "Start the server" in message


@pytest.mark.parametrize(
    ("reply", "words", "requests"),
    [
        (error(401, "Unauthorized"), "RAG_LLM_KEY", 1),
        (error(404, 'model "x" not found, try pulling it'), "has no model", 1),
        (Reply(["404 page not found"], 404, "text/plain"), "RAG_LLM_URL", 1),
        (error(429, "Slow down", headers={"Retry-After": "0"}), "limit", 2),
        (error(429, "Slow down", headers={"Retry-After": "60"}), "Slow down", 1),
        (error(500, "Out of memory", headers={"Retry-After": "0"}), "Out of memory", 2),
        (error(200, "Provider is down"), "Provider is down", 1),
        (Reply(['{"error": "Unexpected endpoint or method."}']), "RAG_LLM_URL", 1),
        (Reply(["<html>Welcome</html>"], 200, "text/html"), "not a chat reply", 1),
        (Reply(['{"choices": null}']), "empty reply", 1),
        (Reply(["data: [1, 2]\n\n"]), "not a chat reply", 1),
        (Reply([]), "not a chat reply", 1),
        (streamed(" \n"), "empty reply", 1),
        (streamed("<think>Hmm, never closed"), "only reasoning", 1),
    ],
)
def test_a_failure_names_the_address_and_the_cause(reply, words, requests):
    with LLMServer(reply) as server:
        text, message = failure(server.llm())
    assert (text, len(server.requests)) == ("", requests)
    assert server.url in message
    assert words in message


def test_a_passing_rate_limit_is_waited_out():
    with LLMServer(error(429, "Busy", headers={"Retry-After": "0"}), "Hi.") as server:
        assert server.llm().complete(HELLO, 50) == "Hi."


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (streamed("So far", finish_reason=None), "cut short"),
        (streamed("So far", finish_reason="length"), "token limit"),
        (streamed("So far", finish_reason="content_filter"), "content filter"),
        (Reply([delta("So far"), event({"error": {"message": "Crashed"}})]), "Crashed"),
        (Reply([delta("So far"), 'data: {"choices": [\n\n']), "not a chat reply"),
        (Reply([delta("So far")], headers={"Content-Length": "9999"}), "dropped the connection"),
    ],
)
def test_a_broken_stream_keeps_its_text_and_says_so(reply, words):
    with LLMServer(reply) as server:
        text, message = failure(server.llm())
    assert (text, len(server.requests)) == ("So far", 1)
    assert words in message


def test_chunks_without_answer_text_are_passed_over():
    chunks = [": ping\n\n", event({"choices": []}), delta(), delta(reasoning="Hmm")]
    chunks += [delta(reasoning_content="Hmm"), delta([{"type": "text", "text": "Hi."}], "stop")]
    with LLMServer(Reply(chunks)) as server:
        assert server.llm().complete(HELLO, 50) == "Hi."


def test_a_server_that_does_not_stream_is_understood():
    body = {"choices": [{"message": {"content": "Hi."}, "finish_reason": "stop"}]}
    with LLMServer(Reply([json.dumps(body, indent=1)], 200, "application/json")) as server:
        assert server.llm().complete(HELLO, 50) == "Hi."


@pytest.mark.parametrize("size", [1, 3, 100])
@pytest.mark.parametrize(
    "text",
    [
        "<think>It is 7.</think>\nx < 3 <t",
        "It is 7.\n</think>\n\nx < 3 <t",
        "x < 3 <t<think>It is 7",
        "x <thinking>It is 7.</thinking>< 3 <t",
    ],
)
def test_reasoning_is_taken_out_however_it_is_split(text, size):
    with LLMServer(streamed(text, size=size)) as server:
        assert server.llm().complete(HELLO, 50) == "x < 3 <t"


def test_a_model_that_reasons_past_the_limit_gets_more_tokens_once():
    spent = Reply([delta(reasoning="Hmm"), delta(finish_reason="length")])
    with LLMServer(spent, "Hi.", spent) as server:
        assert server.llm().complete(HELLO, 50) == "Hi."
        assert "on reasoning" in failure(server.llm(), max_tokens=50)[1]
    assert [request.body["max_tokens"] for request in server.requests] == [50, 4146, 4146]


@pytest.mark.parametrize("keep_alive", [": ping\n\n", " ", ""])
def test_the_deadline_holds_whatever_keeps_the_connection_alive(keep_alive):
    def stalling():
        yield delta("So far")
        while not server.closed.wait(0.05):
            yield keep_alive

    with LLMServer("Hi.", Reply(stalling())) as server:
        server.llm().complete(HELLO, 50)  # imports are done before the short deadline starts
        _, message = failure(server.llm(llm_timeout=1))
    assert "RAG_LLM_TIMEOUT" in message


def test_endless_repetition_is_stopped_and_the_server_released():
    with LLMServer(Reply(itertools.repeat(delta("and so on, ")))) as server:
        text, message = failure(server.llm(), max_tokens=100_000)
        assert server.hung_up.wait(30)
    assert len(text) < 1000
    assert "repeating" in message


def test_a_server_that_ignores_the_token_limit_is_cut_off():
    with LLMServer(Reply(delta(f"{n} ") for n in itertools.count())) as server:
        text, message = failure(server.llm(), max_tokens=50)
    assert len(text) <= 401
    assert "token limit" in message


def test_what_a_server_objects_to_is_changed_and_remembered():
    def strict(request):
        for name in ("max_tokens", "temperature", "stream_options"):
            if name in request.body:
                return error(400, "Unsupported with this model.", param=name)
        if request.body["messages"][0]["role"] == "system":
            return error(400, "System role not supported")
        return "Hi."

    with LLMServer(strict) as server:
        assert [server.llm().complete(HELLO, 50) for _ in range(2)] == ["Hi.", "Hi."]
    assert len(server.requests) == 6
    assert server.requests[-1].body["max_completion_tokens"] == 50
    assert server.requests[-1].prompt == "Be brief.\n\nHello"


def test_the_name_of_the_token_limit_is_swapped_only_once():
    with LLMServer(error(400, "max_tokens or max_completion_tokens is wrong")) as server:
        assert "is wrong" in failure(server.llm())[1]
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("reply", "window"),
    [
        (error(400, "Too long", type="exceed_context_size_error", n_ctx=2048), 2048),
        (
            error(500, "request (3000 tokens) exceeds the available context size (1024 tokens)"),
            1024,
        ),
        (error(400, "This model's maximum context length is 2048 tokens. Lower max_tokens"), 2048),
        (error(400, "Too long", code="context_length_exceeded"), 2730),
    ],
)
def test_the_window_is_learnt_from_an_overflow(reply, window):
    with LLMServer(reply) as server, pytest.raises(PromptTooLong, match="RAG_LLM_WINDOW"):
        server.llm().complete(HELLO, 50)
    assert server.llm().window == window


def test_a_silently_truncated_prompt_is_noticed():
    long = [{"role": "user", "content": "word " * 3000}]
    replies = streamed("Hi.", prompt_tokens=2900), streamed("Hi.", prompt_tokens=2048)
    with LLMServer(*replies) as server:
        assert server.llm().complete(long, 50) == "Hi."
        text, message = failure(server.llm(), long)
    assert (text, server.llm().window) == ("Hi.", 2048)
    assert "OLLAMA_CONTEXT_LENGTH" in message
