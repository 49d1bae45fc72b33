import re

import pytest

from rag.answer import Claim, Evidence, Line, Table
from rag.answering.drafting.translation import to_english, translate_blocks
from rag.errors import LLMError
from tests.answering.drafting.papers import QUILLNET
from tests.llm_server import LLMServer

QUESTION = "QuillNet 在 2024 年的准确率是多少？"
ENGLISH = "What was QuillNet's accuracy in 2024?"
EVIDENCE = (Evidence.of(QUILLNET, 0, 33),)
CLAIM = Claim(
    "QuillNet reaches 94.5% on 1,200 pages and does not use labels.", "supported", EVIDENCE
)
CHINESE = "QuillNet 在 1200 页上达到 94.5％，且不使用标签。"
BLOCKS = (Line(("Results",), "heading"), Line((CLAIM,), "bullet"))


@pytest.mark.parametrize(
    "reply", [ENGLISH, f'"{ENGLISH}"', f"Here is the translation:\n\n{ENGLISH}\n\nAnything else?"]
)
def test_a_question_is_translated(reply):
    with LLMServer(reply) as server:
        assert to_english(QUESTION, server.llm()) == ENGLISH
    assert QUESTION in server.requests[0].prompt


@pytest.mark.parametrize(
    "reply",
    [
        QUESTION,
        "What was the accuracy in 2024?",
        "What was QuillNet's accuracy?",
        "What was QuillNet's accuracy on ImageNet in 2024?",
        "QuillNet's accuracy in 2024 was very high.",
    ],
)
def test_a_translation_that_is_another_question_is_refused(reply):
    with LLMServer(reply) as server, pytest.raises(LLMError, match="Ask in English"):
        to_english(QUESTION, server.llm())


def test_an_answer_is_translated_with_the_same_evidence():
    with LLMServer(f"1. 结果\n2. {CHINESE}") as server:
        assert translate_blocks(BLOCKS, QUESTION, server.llm()) == (
            Line(("结果",), "heading"),
            Line((Claim(CHINESE, "supported", EVIDENCE),), "bullet"),
        )
    assert "into Chinese" in server.requests[0].prompt


@pytest.mark.parametrize(
    "changed",
    [
        CHINESE.replace("94.5", "95.4"),
        CHINESE.replace("％", ""),
        CHINESE.replace("QuillNet", "羽毛网"),
        CHINESE.replace("不", ""),
        CHINESE + "优于 GPT。",
        CHINESE + "快 3 倍。",
        CLAIM.text.replace("reaches", "misses"),
    ],
)
def test_a_sentence_that_changed_stays_english(changed):
    with LLMServer(f"1. 结果\n2. {changed}") as server:
        heading, line = translate_blocks(BLOCKS, QUESTION, server.llm())
    assert (heading.parts, line.parts) == (("结果",), (CLAIM,))


def test_lines_out_of_step_are_not_used():
    with LLMServer(f"1. {CHINESE}") as server, pytest.raises(LLMError, match="in English"):
        translate_blocks(BLOCKS, QUESTION, server.llm())


def test_a_long_table_is_translated_in_parts_that_fit():
    def translator(request):
        lines = re.findall(r"^(\d+)\. [^\d\n]*(\d*)", request.prompt, re.MULTILINE)
        return "\n".join(f"{number}. 这是关于 {figure} 的一行" for number, figure in lines)

    rows = tuple((f"This is the row about number {n} of the table.",) for n in range(60))
    with LLMServer(translator) as server:
        llm = server.llm(llm_window=1024)
        (table,) = translate_blocks([Table(("Paper",), rows)], QUESTION, llm)
    assert len(server.requests) > 1
    assert table.rows == tuple((f"这是关于 {n} 的一行",) for n in range(60))
    assert table.header != ("Paper",)
