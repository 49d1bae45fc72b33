import os
import subprocess
import sys

import pytest

from rag.models.tokens import count_tokens, truncate


def test_special_tokens_are_counted_as_ordinary_text():
    assert count_tokens("hello world") == 2
    assert count_tokens("<|endoftext|>") > 1


def test_a_million_spaces_can_be_counted():
    assert 0 < count_tokens(" " * 1_000_000) < 100_000


@pytest.mark.parametrize("text", ["many words " * 500, "注意力机制🙂" * 500], ids=["en", "zh"])
@pytest.mark.parametrize("limit", [0, 7, 100])
def test_truncation_fits_and_splits_no_character(text, limit):
    cut = truncate(text, limit)
    assert text.startswith(cut)
    assert limit // 2 <= count_tokens(cut) <= limit


def test_counting_needs_no_network_and_leaves_the_environment_alone(tmp_path):
    program = (
        "import os, sys, tiktoken.load\n"
        "tiktoken.load.read_file = lambda address: sys.exit('download')\n"
        "from rag.models.tokens import count_tokens\n"
        "print(count_tokens('hello world'), os.environ['TIKTOKEN_CACHE_DIR'])"
    )
    variables = {**os.environ, "TIKTOKEN_CACHE_DIR": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", program], env=variables, text=True)
    assert output == f"2 {tmp_path}\n"
