import os
import sys

import pytest

from evals.benchmark.figures import Figures
from evals.benchmark.processes import ProcessFailed, Program
from evals.benchmark.steps import Workload, run_benchmark
from evals.benchmark.stock_environment import prepare_environment
from rag.errors import InputError
from tests.evals.records import no_progress, write_corpus, write_lines

pytestmark = pytest.mark.skipif(not hasattr(os, "wait4"), reason="the benchmark needs wait4")


def test_the_product_goes_through_every_step_and_its_library_is_kept(tmp_path):
    question = {"question": "How many photographs does Tidepool hold?", "facts": ["8,400"]}
    workload = Workload(
        corpus=write_corpus(tmp_path / "corpus.jsonl"),
        questions=write_lines(tmp_path / "questions.jsonl", [question]),
        keep=tmp_path / "kept",
        repeats=1,
    )
    *_, figures = run_benchmark(workload, no_progress)
    assert figures.errors == []
    assert figures.ours["papers"] == 3
    assert {f"{s}_seconds" for s in ("import", "first_answer", "cold", "warm")} < {*figures.ours}
    with pytest.raises(InputError, match="must start empty"):
        next(run_benchmark(workload, no_progress))


def test_a_failed_process_gives_its_last_words_and_no_figure(tmp_path):
    program = Program("Child", [sys.executable, "-c"], os.environ, tmp_path)
    assert program.run("print('fine')").output == "fine\n"
    with pytest.raises(ProcessFailed, match="Child ended with code 1: no room"):
        program.run("raise SystemExit('no room')")


def test_peak_memory_is_the_childs_own(tmp_path):
    program = Program("Child", [sys.executable, "-c"], os.environ, tmp_path)
    ballast = b"x" * 150_000_000
    assert program.run("pass").megabytes < 100 < program.run(f"b'x' * {len(ballast)}").megabytes


def test_ratios_are_given_where_both_sides_were_measured():
    figures = Figures(
        "a machine",
        ours={"import_seconds": 50, "import_ms_per_paper": 10},
        stock={"import_seconds": 200, "cold_seconds": 16},
        large={"import_ms_per_paper": 12},
    )
    assert figures.to_dict()["stock_over_ours"] == {"import_seconds": 4}
    assert figures.to_dict()["large_over_ours"] == {"import_ms_per_paper": 1.2}
    assert "import, s 50 200 4 - -" in " ".join(str(figures).split())


def test_no_environment_is_made_in_a_folder_of_other_files(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(InputError, match="no virtual environment"):
        prepare_environment(tmp_path, no_progress)
