import json
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from evals.kills import synthetic_embedder
from rag.settings import DEFAULT_EMBEDDER
from tests.library.samples import BREAD, OWLS, TIDES, write
from ui.cli.app import main


@pytest.fixture
def rag(monkeypatch, capsys):
    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["rag", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        output = capsys.readouterr()
        assert stopped.value.code == status, output.err
        return output

    return run


def test_add_list_export_and_remove(rag):
    write("papers.jsonl", OWLS, BREAD, TIDES)
    assert "Added 3 papers" in rag("add", "papers.jsonl").out
    assert json.loads(rag("add", "papers.jsonl", "--json").out)["unchanged"] == 3
    listed = rag("list", "--year", "2024", "--limit", "1")
    assert listed.out.endswith(f"{BREAD.title} (ICML 2024)\n")
    assert "1 of 2 papers" in listed.err
    assert rag("export", "--venue", "neurips").out.count("\n@") == 1
    rag("export", "-o", "all.jsonl")
    rag("add", "all.jsonl", "--library", "copy")
    assert rag("list", "--json", "--library", "copy").out == rag("list", "--json").out
    assert "Removed 1 paper." in rag("remove", listed.out.split()[0]).out
    assert json.loads(rag("remove", "papers.jsonl", "--json").out)["papers"] == 0


def test_columns_can_be_named(rag):
    Path("odd.csv").write_text(f"Kopf,Rumpf,Wann\n{BREAD.title},{BREAD.abstract},2024\n")
    flags = ["--title-column", "Kopf", "--abstract-column", "Rumpf", "--year-column", "Wann"]
    rag("add", "odd.csv", *flags)
    [paper] = json.loads(rag("list", "--json").out)
    assert (paper["title"], paper["abstract"], paper["year"]) == (BREAD.title, BREAD.abstract, 2024)


def test_a_url_is_added_and_removed_by_its_address(rag, tmp_path):
    write("site/papers.jsonl", OWLS)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/papers.jsonl"
        assert "Added 1 paper" in rag("add", url, "--library", "own").out
        assert "404" in rag("add", f"{url}.gone", "--library", "own", status=1).err
        server.shutdown()
    assert not list(Path("own").rglob("papers.jsonl"))
    assert url in rag("remove", f"{url}.gone", "--library", "own", status=1).err
    assert "Removed 1 paper" in rag("remove", url, "--library", "own").out


def test_bad_files_fail_the_command_only_if_nothing_was_read(rag):
    for name in ("a.txt", "b.txt"):
        Path(name).write_text("")
    assert "No paper could be read" in rag("add", "a.txt", "b.txt", status=1).err
    assert "a.txt" in rag("add", "a.txt", write("good.jsonl", OWLS)).err
    assert len(rag("add", "missing.bib", status=1).err.splitlines()) == 1


def test_the_starter_is_listed_but_never_changed(rag, starter, monkeypatch):
    monkeypatch.setattr(type(starter), "starter", lambda: starter)
    paper = next(iter(starter))
    assert paper.id in rag("list").out
    assert "is empty" in rag("remove", paper.id, status=1).err
    rag("add", write("papers.jsonl", OWLS))
    assert len(rag("list").out.splitlines()) == 1
    assert starter.get(paper.id) == paper


def test_the_command_that_a_refusal_names_works(rag, monkeypatch):
    with synthetic_embedder() as settings, monkeypatch.context() as patch:
        patch.setenv("RAG_EMBEDDER", settings.embedder)
        patch.setenv("RAG_EMBEDDER_URL", settings.embedder_url)
        rag("add", write("papers.jsonl", OWLS))
    monkeypatch.setenv("RAG_EMBEDDER", DEFAULT_EMBEDDER)
    command = rag("list", status=1).err.split("`")[1]
    assert DEFAULT_EMBEDDER in rag(*command.split()[1:]).out
    assert OWLS.title in rag("list").out


def test_an_export_spoils_no_file(rag, monkeypatch):
    source = write("papers.jsonl", OWLS)
    before = source.read_bytes()
    rag("add", source)
    assert "added from" in rag("export", "-o", "papers.jsonl", status=1).err
    assert source.read_bytes() == before
    assert "--format" in rag("export", "-o", "out/all.xlsx", status=1).err
    Path("out").mkdir()
    rag("export", "-o", "out/all.txt", "--format", "ris")

    def fill_disk(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_disk)
    assert "No space" in rag("export", "-o", "out/all.txt", "--format", "csv", status=1).err
    assert [file.read_text()[:2] for file in Path("out").iterdir()] == ["TY"]


def test_years_that_run_backwards_are_refused(rag):
    assert "backwards" in rag("list", "--library", "own", "--year", "2024-2022", status=1).err
