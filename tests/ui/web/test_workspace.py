import threading
from dataclasses import replace
from pathlib import Path

import pytest

import rag
from rag.interface import store_of
from tests.ui.web.samples import MOSSMAP, write_jsonl
from ui.web import limits
from ui.web.access import Access
from ui.web.conversations import ANONYMOUS, Conversations
from ui.web.examples import example_questions
from ui.web.markup import render
from ui.web.workspace import Workspace


def wait_for(importer):
    while importer.running:
        threading.Event().wait(0.02)


def test_papers_added_from_a_terminal_end_the_starters_turn():
    workspace = Workspace(None, Access())
    assert workspace.library.is_starter
    with rag.Library() as own:
        own.add(MOSSMAP)
    assert [paper.title for paper in workspace.library] == [MOSSMAP.title]


def test_an_interrupted_import_is_finished_in_the_background(library):
    def interrupt(stage, done, total):
        if stage == "embedding":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        library.add(MOSSMAP, progress=interrupt)
    assert store_of(library).pending() == 1

    workspace = Workspace(library, Access())
    workspace.warm_up()
    wait_for(workspace.importer)
    assert store_of(library).pending() == 0


def test_an_upload_is_reported_to_its_sender_alone_and_by_its_name(library, tmp_path):
    importer = Workspace(library, Access()).importer
    upload = write_jsonl(tmp_path / "titles.jsonl", {"title": "No abstract here"})
    importer.add(library, [upload], "one")
    wait_for(importer)
    [job] = importer.latest("one")
    assert "titles.jsonl" in job.error
    assert "upload-" not in job.error
    assert importer.latest("two") == []
    assert not upload.exists()


def test_every_example_question_is_answered(starter, library):
    for papers in (starter, library):
        examples = example_questions(store_of(papers))
        assert len(examples) >= 2
        assert {q: rag.ask(q, library=papers).status for q in examples} == dict.fromkeys(
            examples, "answered"
        )


def test_ids_open_nothing_for_another_owner_or_library(tmp_path):
    kept = Conversations(tmp_path / "kept.sqlite", Path("a"))
    turn = kept.begin("one", "talk", "ask", "Why?")
    kept.save("two", replace(turn, error="overwritten"))
    kept.forget("two", "talk")

    assert kept.turns("one", "talk") == [turn]
    assert (kept.turns("two", "talk"), kept.turn("two", turn.id)) == ([], None)
    assert Conversations(tmp_path / "kept.sqlite", Path("b")).summaries("one") == []


def test_only_anonymous_visitors_lose_their_oldest_turns(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ANONYMOUS_TURNS", 2)
    kept = Conversations(tmp_path / "kept.sqlite", Path("a"))
    for owner in ("one", f"{ANONYMOUS}x"):
        for question in "abc":
            kept.begin(owner, "talk", "ask", question)
    assert [turn.question for turn in kept.turns(f"{ANONYMOUS}x", "talk")] == ["b", "c"]
    assert len(kept.turns("one", "talk")) == 3


def test_a_damaged_conversation_file_gets_one_line(tmp_path):
    (tmp_path / "kept.sqlite").write_text("not a database" * 99)
    with pytest.raises(rag.RagError, match="move the file away"):
        Conversations(tmp_path / "kept.sqlite", Path("a"))


def test_a_file_sent_again_is_an_edit_and_both_reports_are_shown(library, tmp_path):
    importer = Workspace(library, Access()).importer
    for year in (2020, 2021):
        record = {"title": MOSSMAP.title, "abstract": MOSSMAP.abstract, "year": year}
        importer.add(library, [write_jsonl(tmp_path / "refs.jsonl", record)], "")
        wait_for(importer)
    shown = render("report", jobs=importer.latest(""))
    assert "1 added" in shown and "1 updated" in shown
    assert [paper.year for paper in library.remove("refs.jsonl")] == [2021]


def test_the_default_library_has_one_history_however_it_is_named():
    Workspace(None, Access()).conversations.begin("", "talk", "ask", "Why?")
    with rag.Library() as default:
        assert len(Workspace(default.path, Access()).conversations.turns("", "talk")) == 1
