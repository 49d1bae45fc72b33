from types import SimpleNamespace

import gradio as gr
import pytest

import rag
from rag.errors import LibraryError
from rag.library.store import Store
from tests.llm_server import dead_url
from ui.web.access import Access
from ui.web.disclosure import FAILURE, LLM_FAILURE
from ui.web.page import build_page
from ui.web.workspace import Workspace

REQUEST = SimpleNamespace(username=None, cookies={})
CONTEXT = ("talk", "", False, None, None, None)
QUESTION = "What error rate does QuillNet reach?"


def handlers_of(workspace):
    return {handler.name: handler.fn for handler in build_page(workspace).fns.values()}


def last_view(updates):
    *_, view = updates
    shown = str(list(view.values()))
    assert "'stop_btn': False" in shown
    return shown


def broken(*arguments, **options):
    raise LibraryError("Cannot reach /private/place.")


def test_a_retry_replaces_an_answer_only_with_a_whole_one(library, monkeypatch):
    workspace = Workspace(library, Access())
    handlers = handlers_of(workspace)
    last_view(handlers["_ask"](REQUEST, QUESTION, *CONTEXT))
    [good] = workspace.conversations.turns("", "talk")
    other = rag.Answer(question=QUESTION, status="not_found")
    monkeypatch.setattr(rag, "stream", lambda *_, **__: iter([other]))

    stopped = handlers["_ask_again"](REQUEST, *CONTEXT)
    next(stopped), next(stopped), stopped.close()
    with monkeypatch.context() as patch:
        patch.setattr(rag, "stream", broken)
        shown = last_view(handlers["_ask_again"](REQUEST, *CONTEXT))
    assert "3.1%" in shown and "/private/place" in shown
    assert workspace.conversations.turns("", "talk") == [good]

    last_view(handlers["_ask_again"](REQUEST, *CONTEXT))
    assert [turn.answer for turn in workspace.conversations.turns("", "talk")] == [other]


def test_a_library_that_is_down_frees_the_chat_and_is_not_described_to_visitors(
    library, monkeypatch, caplog
):
    handlers = handlers_of(Workspace(library, Access(local=False, logins={"one": "first"})))
    monkeypatch.setattr(Store, "_reading", broken)
    shown = last_view(handlers["_ask"](SimpleNamespace(username="one"), QUESTION, *CONTEXT))
    assert FAILURE in shown and "/private/place" not in shown
    with pytest.raises(gr.Error, match=FAILURE):
        handlers["search"]("bees")
    with pytest.raises(gr.Error, match="Give a year"):
        handlers["search"]("bees", 1, None, "soon")
    assert "/private/place" in caplog.text


def test_only_the_owner_is_told_where_the_llm_is(library, monkeypatch, caplog):
    with dead_url() as url:
        monkeypatch.setenv("RAG_LLM_MODEL", "model")
        monkeypatch.setenv("RAG_LLM_URL", url)
        own, shared = (
            handlers_of(Workspace(library, Access(read_only=read_only)))["ask"](QUESTION)
            for read_only in (False, True)
        )
    assert url in own["notices"][0] and url in caplog.text
    assert shared["notices"] == [LLM_FAILURE]


def test_a_disk_that_fills_during_an_answer_gets_one_line(library):
    workspace = Workspace(library, Access())
    asking = handlers_of(workspace)["_ask"](REQUEST, QUESTION, *CONTEXT)
    next(asking)
    workspace.conversations._database.execute("PRAGMA query_only = ON")
    assert "Free some disk space" in last_view(asking)
