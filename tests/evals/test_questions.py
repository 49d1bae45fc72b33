import gzip

import pytest

from evals.gold import PaperFinder
from evals.questions import KINDS, STARTER_QUESTIONS, load_questions
from rag.errors import InputError
from rag.paper import Paper
from tests.evals.records import LANTERN, PAPERS, TIDEPOOL, write_lines

FACT = {"question": "Why?", "papers": ["A"]}
OFFTOPIC = {"question": "Who won?", "kind": "offtopic"}


def test_a_limit_takes_from_each_kind_in_turn(tmp_path):
    path = write_lines(tmp_path / "q.jsonl", [FACT, FACT, FACT, OFFTOPIC, OFFTOPIC])
    assert [q.id for q in load_questions(path, limit=3)] == ["q1", "q2", "q4"]
    assert [q.id for q in load_questions(path, kinds=["offtopic"])] == ["q4", "q5"]


def test_a_gzipped_file_is_read(tmp_path):
    path = tmp_path / "q.jsonl.gz"
    path.write_bytes(
        gzip.compress(b'\xef\xbb\xbf{"id": 7, "question": "Why?", "facts": ["x"]}\n\n')
    )
    assert [(q.id, q.facts) for q in load_questions(path)] == [("7", ("x",))]


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ([], "is empty"),
        ([FACT, {"papers": ["A"]}], "line 2: question"),
        ([{**FACT, "kind": "riddle"}], "line 1: kind"),
        ([{**FACT, "papers": "A"}], "line 1: papers"),
        ([{**FACT, "facts": [" "]}], "blank"),
        ([{"question": "Why?"}], 'needs "papers" or "facts"'),
        ([{"question": "How many?", "kind": "count"}], 'needs "count"'),
        ([{**FACT, "id": "x"}, {**FACT, "id": "x"}], "'x' 2 times"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, rows, complaint):
    with pytest.raises(InputError, match=complaint):
        load_questions(write_lines(tmp_path / "q.jsonl", rows))


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("lantern - PRUNING speech recognisers.", [LANTERN]),
        (r"\textbf{Lantern}: Pruning Speech Recognisers", [LANTERN]),
        ("murmur corpus", [LANTERN]),
        ("coral-species", [TIDEPOOL]),
        ("recognis", [LANTERN, TIDEPOOL]),
        ("Sundial", []),
        ("?", []),
    ],
)
def test_a_gold_paper_is_named_by_title_or_key_phrase(name, found):
    assert PaperFinder(PAPERS.values()).find(name) == found


def test_a_title_wins_over_a_mention_of_it():
    mention = Paper(id="m", title="Other", abstract=f"We extend {LANTERN.title}.")
    assert PaperFinder([mention, LANTERN]).find(LANTERN.title) == [LANTERN]


def test_the_starter_set_is_large_and_a_quarter_unanswerable():
    questions = load_questions(STARTER_QUESTIONS)
    assert len(questions) >= 60
    assert sum(not question.answerable for question in questions) >= len(questions) / 4
    assert {question.kind for question in questions} == set(KINDS)
