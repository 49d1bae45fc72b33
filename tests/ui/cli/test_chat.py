import os
import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest

from rag.errors import InputError
from ui.cli.chat import chat
from ui.web.access import Access

RAG = [sys.executable, "-c", "from ui.cli.app import main; main()"]


@pytest.fixture
def busy_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        yield str(taken.getsockname()[1])


def test_rag_opens_the_chat_in_a_browser_and_stops_cleanly(tmp_path):
    opened = tmp_path / "opened"
    os.mkfifo(opened)
    variables = {
        **os.environ,
        "GRADIO_SERVER_PORT": "0",
        "BROWSER": f"sh -c 'echo %s > {opened}'",
    }
    command = [*RAG, "--library", "empty"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=variables) as server:
        try:
            announced = next(line for line in server.stderr if "The chat is at" in line)
            url = re.search(r"http://127\.0\.0\.1:\d+", announced)[0]
            assert opened.read_text().strip() == url
            assert "abstract-rag" in httpx.get(url, timeout=60).text
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.stderr.read(), server.wait()) == ("", 0)


def test_a_busy_port_gets_one_line(busy_port):
    result = subprocess.run([*RAG, "--port", busy_port], capture_output=True, text=True)
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert f"Port {busy_port} is in use" in line


def test_the_port_comes_from_gradios_variable_unless_given(busy_port, monkeypatch):
    monkeypatch.setenv("GRADIO_SERVER_PORT", busy_port)
    with pytest.raises(InputError, match=f"Port {busy_port} is in use"):
        chat()
    with pytest.raises(InputError, match="--port is 70000"):
        chat(port=70000)
    monkeypatch.setenv("GRADIO_SERVER_PORT", "high")
    with pytest.raises(InputError, match="GRADIO_SERVER_PORT is 'high'"):
        chat()


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "lab.example"])
def test_an_address_that_others_reach_needs_logins_or_read_only(host):
    with pytest.raises(InputError, match=r"RAG_USERS.*--read-only"):
        Access.of(host, None, read_only=False)
    assert not Access.of(host, "one:first", read_only=False).local
    assert Access.of(host, None, read_only=True).anonymous


def test_logins_are_read_from_the_setting():
    access = Access.of("localhost", "one:pass:word, two:zwölf", read_only=False)
    assert access.admits("one", "pass:word") and access.admits("two", "zwölf")
    assert not access.admits("one", "zwölf") and not access.admits("nobody", "")


@pytest.mark.parametrize("users", ["secret", "one:", ":secret", "one:a,secret", "one:a,one:secret"])
def test_bad_logins_are_refused_without_showing_a_password(users):
    with pytest.raises(InputError, match="RAG_USERS") as refusal:
        Access.of("localhost", users, read_only=False)
    assert "secret" not in str(refusal.value)
