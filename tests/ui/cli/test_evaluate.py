import json
from contextlib import closing

import pytest
from typer.testing import CliRunner

import rag
from rag.errors import InputError, LLMError
from tests.evals.records import write_corpus, write_lines
from tests.llm_server import LLMServer, dead_url
from ui.cli.evaluate import app

QUESTIONS = [
    {
        "id": "size",
        "kind": "followup",
        "history": ["What is Tidepool?"],
        "question": "How many photographs does it hold?",
        "papers": ["coral species"],
        "facts": ["8,400"],
    },
    {"id": "all", "kind": "count", "question": "How many papers are there?", "count": 3},
    {"id": "cup", "kind": "offtopic", "question": "Who won the football world cup?"},
]


def rag_eval(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """The options for a small question file and its library."""
    folder = tmp_path_factory.mktemp("own")
    with closing(rag.Library(folder / "library")) as library:
        library.add(write_corpus(folder / "corpus.jsonl"))
    questions = write_lines(folder / "questions.jsonl", QUESTIONS)
    return "--questions", questions, "--library", folder / "library"


def test_by_itself_it_asks_the_starter_library_even_when_the_user_has_one(own, monkeypatch):
    monkeypatch.setenv("RAG_LIBRARY", str(own[-1]))
    done = rag_eval("--kind", "fact", "--limit", 2)
    assert done.exit_code == 0
    assert "2 questions from the starter set on the starter library (38 papers)" in done.stdout
    assert "fact.citation_recall" in done.stdout


def test_a_run_is_printed_saved_reported_and_compared(own, tmp_path):
    saved, page = tmp_path / "runs/a.json", tmp_path / "a.html"
    done = rag_eval(*own, "--json", "--save", saved, "--html", page, "--min", "right_paper=1")
    run = json.loads(done.stdout)
    assert (done.exit_code, run["failures"]) == (0, {})
    for name in ("followup.all_facts", "count.exact", "declined", "claims_with_evidence"):
        assert run["measures"][name]["value"] == 1
    assert json.loads(saved.read_text()) == run
    assert "count.exact" in page.read_text(encoding="utf-8")
    assert "3 questions are in both runs" in rag_eval("compare", saved, saved).stdout


def test_a_missed_threshold_exits_with_1(own):
    done = rag_eval(*own, "--kind", "count", "--max", "count.exact=0.5")
    assert done.exit_code == 1
    assert "count.exact is 1, above the maximum of 0.5." in done.stderr


def test_the_baseline_and_the_judge_run_beside_ours_each_with_its_own_key(own, monkeypatch):
    monkeypatch.setenv("RAG_LLM_KEY", "for-the-writer")
    with LLMServer("Tidepool holds 8,400 photographs [1].") as writer, LLMServer("Yes") as judge:
        done = rag_eval(
            *(*own, "--json", "--baseline"),
            *("--llm-model", "writer", "--llm-url", writer.url),
            *("--judge-model", "judge", "--judge-url", judge.url),
        )
    run = json.loads(done.stdout)
    ours, stock = run["measures"], run["baseline"]["measures"]
    assert (ours["declined"]["value"], stock["declined"]["value"]) == (1, 0)
    assert ours["judged_recall"]["value"] == stock["judged_recall"]["value"] == 1
    assert "for-the-writer" in str(writer.requests[0].headers)
    assert "for-the-writer" not in str([request.headers for request in judge.requests])


def test_a_dead_judge_stops_the_run_before_it_starts(own, tmp_path):
    with dead_url() as url, pytest.raises(LLMError):
        rag_eval(*own, "--judge-model", "m", "--judge-url", url, "--save", "a.json")
    assert not (tmp_path / "a.json").exists()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--questions", "missing.jsonl"], "Cannot read missing.jsonl"),
        (["--kind", "riddle"], "no kind 'riddle'"),
        (["--min", "fact.recall=1"], "fact.citation_recall"),
        (["--baseline"], "--llm-model"),
        (["--save", "."], "Cannot write"),
        (["--min", "declined=1", "compare", "a", "b"], "--min stands before"),
        (["retrieval", ".", "--mode", "psychic"], "no mode 'psychic'"),
    ],
)
def test_bad_arguments_get_one_line(arguments, complaint):
    with pytest.raises(InputError, match=complaint):
        rag_eval(*arguments)
