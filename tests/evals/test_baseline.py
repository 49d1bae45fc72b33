import pytest
from llama_index.core import Settings as GlobalSettings

from evals.baseline import read_reply, stock
from evals.questions import Question
from rag.models.embedder import load_embedder
from rag.models.llm import load_llm
from rag.settings import DEFAULT_EMBEDDER, Settings
from tests.evals.records import PAPERS
from tests.llm_server import LLMServer, dead_url


def engine(url):
    settings = Settings.load(llm_model="any", llm_url=url)
    return stock(PAPERS, load_embedder(DEFAULT_EMBEDDER, settings), load_llm(settings), 4096, 2)


def test_the_stock_engine_retrieves_prompts_and_cites():
    with LLMServer("It holds 8,400 photographs [1].") as server:
        reply = engine(server.url)(Question(question="How large is Tidepool?", facts=("x",)))
    assert (reply.status, reply.sources, len(reply.related)) == ("answered", ("tidepool",), 1)
    prompt = server.requests[0].body["messages"][0]["content"]
    assert "Source 1:\nTidepool: A Benchmark of Coral Photographs" in prompt
    assert (GlobalSettings._llm, GlobalSettings._embed_model) == (None, None)


def test_a_follow_up_is_condensed_with_its_history():
    question = Question(question="How large is it?", history=("What is Tidepool?",), facts=("x",))
    with LLMServer("A benchmark [1].", "How large is Tidepool?", "Large [1].") as server:
        reply = engine(server.url)(question)
    assert "What is Tidepool?" in server.requests[1].body["messages"][0]["content"]
    assert (reply.text, reply.sources) == ("Large [1].", ("tidepool",))


def test_a_dead_server_is_no_decline():
    with dead_url() as url:
        reply = engine(url)(Question(question="Who won?", kind="offtopic"))
    assert (reply.status, reply.declined, len(reply.notices)) == ("error", False, 1)


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("Yes [2].", "b"),
        ("Yes [1, 3].", "ac"),
        ("Yes [1-3].", "abc"),
        ("Yes [3][9].", "c"),
        ("According to Source 2, yes.", "b"),
        ("Sources 1 and 2 agree.", "ab"),
        ("Scores lie in [0, 1].", ""),
    ],
)
def test_citations_are_read_in_any_usual_form(text, cited):
    assert read_reply(text, "abc", "?").sources == tuple(cited)


@pytest.mark.parametrize(
    ("text", "declined"),
    [
        ("None of the provided sources are helpful.", True),
        ("The sources do not mention a learning rate.", True),
        ("The paper doesn't say [1].", True),
        ("The GPU count is not explicitly stated.", True),
        ("Lantern prunes weights. There is no information on its cost.", True),
        ("I don't know.", True),
        ("Empty Response", True),
        ("", True),
        ("It removes 62% [1]. The cost is not given.", False),
        ("The method does not need labels.", False),
        ("It used 1 GPU.", False),
    ],
)
def test_a_decline_is_read_from_the_wording(text, declined):
    assert read_reply(text, "ab", "?").declined is declined


def test_a_marker_after_the_full_stop_stays_with_its_sentence():
    reply = read_reply("It prunes. [1] It is fast. [2]", "ab", "?")
    assert [statement.cited for statement in reply.statements] == [("a",), ("b",)]


def test_the_count_is_the_first_number_that_was_not_asked():
    assert read_reply("[1] 2024 has 1,200 papers.", "a", "How many in 2024?").count == 1200
