import json
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

import rag
from rag.collection import library_in_use
from rag.settings import Settings
from tests.conference import PAPERS

QUESTION = "How much memory does CacheFold save?"


def run(*arguments):
    command = [sys.executable, "-m", "ui.cli", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_importing_loads_nothing_heavy():
    code = "import rag, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "chromadb", "llama_index", "gradio", "openai", "sqlite3"} & set(loaded)


def test_the_starter_answers_only_until_the_user_adds_papers():
    starter = library_in_use(None)
    assert (starter.is_starter, len(starter)) == (True, 38)
    assert "28%" in rag.ask("How much lower is AsyncThink's latency?").text
    with pytest.raises(rag.InputError, match="starter"):
        starter.add(PAPERS[0])
    rag.Library().add(PAPERS[0])
    assert rag.ask("How many papers are there?").count == 1
    assert rag.ask("What is AsyncThink?").status == "not_found"


def test_every_digest_is_a_paragraph_marked_as_untitled(starter):
    assert all(120 <= len(p.abstract.split()) <= 200 and p.title_derived for p in starter)


@pytest.mark.parametrize(
    "question", [QUESTION, "Compare CacheFold and Tidepool", "Is federated learning growing?"]
)
def test_an_answer_survives_json(conference, question):
    answer = rag.ask(question, library=conference)
    assert rag.Answer.from_dict(json.loads(json.dumps(answer.to_dict()))) == answer
    assert list(rag.stream(question, library=conference.path))[-1] == answer


def test_a_notebook_shows_text_as_text(tmp_path):
    library = rag.Library(tmp_path / "library")
    library.add(
        rag.Paper(title="SockNet: Pairs", abstract="We propose SockNet, which needs n<k & k>2.")
    )
    html = rag.ask("What is SockNet?", library=library)._repr_html_()
    assert "<mark>We propose SockNet, which needs n&lt;k &amp; k&gt;2.</mark>" in html


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"year": "recent"}, "year"),
        ({"year": (2024, 2020)}, "backwards"),
        ({"papers": ["nope"]}, "nope"),
    ],
)
def test_a_bad_argument_is_named(conference, options, cause):
    with pytest.raises(rag.InputError, match=cause):
        rag.ask(QUESTION, library=conference, **options)


def test_settings_come_from_arguments_then_the_environment_then_the_file(monkeypatch):
    Path(".env").write_text("RAG_LLM_MODEL=file\nRAG_LLM_WINDOW=2048\nRAG_LLM_KEY=secret\n")
    assert Settings.load().llm_model == "file"
    monkeypatch.setenv("RAG_LLM_MODEL", "environment")
    assert Settings.load().llm_model == "environment"
    assert Settings.load(llm_model="argument").llm_model == "argument"
    assert Settings.load(llm_model="").llm_model is None
    assert Settings.load().llm_window == 2048
    assert "secret" not in repr(Settings.load())
    monkeypatch.setenv("RAG_LLM_WINDOW", "wide")
    with pytest.raises(rag.InputError, match="RAG_LLM_WINDOW"):
        Settings.load()


def test_the_example_file_lists_every_setting():
    example = (Path(__file__).parents[1] / ".env.example").read_text()
    assert [f.name for f in fields(Settings) if f"RAG_{f.name.upper()}=" not in example] == []


def test_the_command_answers_as_python_does(conference):
    question = "By how much does the eviction policy cut cache memory?"
    done = run("ask", question, "--library", conference.path, "--json")
    assert json.loads(done.stdout) == rag.ask(question, library=conference).to_dict()


def test_the_search_and_check_commands_print_results(conference):
    hits = json.loads(
        run("search", "coral", "-k", 1, "--library", conference.path, "--json").stdout
    )
    assert [hit["paper"]["year"] for hit in hits] == [2022]
    Path("draft.md").write_text("Tidepool has 8,400 photographs. Tidepool covers 75 coral species.")
    lines = run("check", "draft.md", "--library", conference.path).stdout.splitlines()
    assert [line for line in lines if line.startswith("SUPPORTED")] == [
        "SUPPORTED: Tidepool has 8,400 photographs."
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", " "], "empty"),
        (["ask", "why " * 5000], "20,000 characters"),
        (["ask", "why?", "--library", "new"], "rag add"),
        (["check", "missing.txt"], "missing.txt"),
        (["add", "missing.txt"], "missing.txt"),
    ],
)
def test_bad_input_gets_one_line_and_a_failure(arguments, cause):
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (1, "")
    [line] = done.stderr.splitlines()
    assert cause in line
