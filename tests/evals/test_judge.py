import pytest

from evals.judge import Judge
from evals.measures import measure
from evals.results import Statement
from rag.models.llm import load_llm
from rag.settings import Settings
from tests.evals.records import PAPERS, no_progress, result, run_of
from tests.llm_server import LLMServer

BOTH = Statement(text="Lantern prunes.", cited=("lantern", "tidepool"))


def judged(statements, *verdicts):
    with LLMServer(*verdicts) as server:
        judge = Judge(load_llm(Settings.load(llm_model="judge", llm_url=server.url)), PAPERS)
        return judge.judged(run_of(result(statements=statements)), no_progress)


# The judge is asked about both papers, then the first alone, then the second alone.
@pytest.mark.parametrize(
    ("verdicts", "recall", "precision"),
    [
        (["No."], 0, 0),
        (["Yes", "yes, it does", "No"], 1, 0.5),
        (["Yes", "No", "No"], 1, 1),
        (["**Yes**", "Yes", "Yes"], 1, 1),
    ],
)
def test_a_citation_is_precise_unless_it_is_idle(verdicts, recall, precision):
    measures = measure(judged((BOTH,), *verdicts).results)
    assert measures["judged_recall"].value == recall
    assert measures["judged_precision"].value == precision


def test_an_uncited_sentence_is_unsupported():
    run = judged((BOTH, Statement(text="It is cheap.")), "Yes")
    assert measure(run.results)["judged_recall"].value == 0.5


def test_an_unreadable_verdict_is_reported_and_not_scored():
    run = judged((BOTH,), "Nobody knows.")
    assert "judged_recall" not in measure(run.results)
    assert "Nobody knows." in run.warnings[0]
