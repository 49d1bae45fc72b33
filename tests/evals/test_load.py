from dataclasses import replace

import rag
from evals.load import judge, passed, run
from tests.ui.web.samples import MOSSMAP, PAPERS, write_jsonl


def test_clients_get_their_own_answers_during_an_import(tmp_path):
    with rag.Library(tmp_path / "library") as library:
        library.add(*PAPERS)
    more = [
        replace(MOSSMAP, title=f"Bog {n}", abstract=" ".join(f"w{n}x{i}" for i in range(60)) + ".")
        for n in range(60)
    ]

    figures = run(library.path, write_jsonl(tmp_path / "more.jsonl", *more), 2, 3, 120)

    assert (figures["errors"], figures["misdelivered"], figures["imported"]) == ({}, 0, 60)
    assert figures["tracebacks_in_log"] == 0
    assert len(library) == len(PAPERS)


def test_an_answer_to_another_question_fails_the_check():
    assert judge("Mine?", MOSSMAP, {"question": "Yours?", "sources": []}, 0).misdelivered
    good = {"errors": {}, "misdelivered": 0, "tracebacks_in_log": 0}
    good |= {"importing_at_start": True, "imported": 5}
    assert passed(good)
    for fault in ({"misdelivered": 1}, {"errors": {"x": 1}}, {"importing_at_start": False}):
        assert not passed(good | fault)
