import json

import pytest
from typer.testing import CliRunner

import rag
from tests.llm_server import LLMServer, dead_url, error
from ui.cli.app import app

KEY = "secret-0123456789abcdef"


def doctor(*arguments):
    """The exit code, and each part's state and detail."""
    result = CliRunner().invoke(app, ["doctor", "--json", *map(str, arguments)])
    report = json.loads(result.stdout)
    assert report["ok"] == (result.exit_code == 0)
    return result.exit_code, {c["part"]: (c["state"], c["detail"]) for c in report["checks"]}


@pytest.fixture
def no_models(tmp_path, monkeypatch):
    monkeypatch.setenv("RAG_MODELS", str(tmp_path / "models"))


def test_a_new_installation_is_healthy_and_nothing_is_made_or_fetched(no_models, tmp_path):
    code, parts = doctor()
    assert code == 0
    assert "rag add" in parts["library"][1]
    assert {parts[name][0] for name in ("embedder", "reranker", "reader", "entailment")} == {"note"}
    assert parts["llm"][0] == "ok"
    assert not list(tmp_path.iterdir())


def test_a_working_library_and_its_embedder_are_reported(tmp_path):
    with rag.Library(tmp_path / "mine") as library:
        library.add(rag.Paper(title="Tides", abstract="We forecast the tides of small harbours."))
    code, parts = doctor("--library", tmp_path / "mine")
    assert code == 0
    assert parts["library"] == ("ok", f"1 paper in {library.path}")
    assert parts["embedder"][0] == "ok"


def test_a_missing_or_damaged_library_is_a_problem_and_the_rest_is_still_checked(
    no_models, tmp_path
):
    folder = tmp_path / "mine"
    assert "does not exist" in doctor("--library", folder)[1]["library"][1]
    rag.Library(folder).close()
    for file in filter(lambda path: path.is_file(), folder.iterdir()):
        file.write_bytes(b"not a database" * 100)
    code, parts = doctor("--library", folder)
    assert (code, parts["library"][0], parts["llm"][0]) == (1, "problem", "ok")


@pytest.mark.parametrize(
    ("name", "value", "part"),
    [("RAG_LLM_WINDOW", "big", "settings"), ("RAG_RERANKER", "not a name", "reranker")],
)
def test_a_bad_setting_is_named(no_models, monkeypatch, name, value, part):
    monkeypatch.setenv(name, value)
    code, parts = doctor()
    assert code == 1
    assert name in parts[part][1]


def test_the_llm_is_really_asked_and_its_key_is_not_shown(no_models, monkeypatch):
    with LLMServer("Hello.", error(401, f"Wrong key {KEY}")) as server:
        for name, value in {"MODEL": server.model, "URL": server.url, "KEY": KEY}.items():
            monkeypatch.setenv(f"RAG_LLM_{name}", value)
        assert doctor()[1]["llm"][0] == "ok"
        result = CliRunner().invoke(app, ["doctor"])
    assert result.exit_code == 1
    assert all(text in result.stdout for text in ("problem", server.url, "RAG_LLM_KEY"))
    assert KEY not in result.output


def test_an_address_without_a_model_is_pointed_out(no_models, monkeypatch):
    with dead_url() as url:
        monkeypatch.setenv("RAG_LLM_URL", url)
        code, parts = doctor()
    assert code == 0
    assert "RAG_LLM_MODEL" in parts["llm"][1]
