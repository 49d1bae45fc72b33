import pytest

from rag.answering.drafting.markdown import ReplyReader
from rag.paper import Paper
from tests.answering.drafting.papers import PAPERS


def read(reply, size=1, papers=PAPERS, cut_short=False):
    reader = ReplyReader(papers)
    pieces = [reply[start : start + size] for start in range(0, len(reply), size)]
    fed = [sentence for piece in pieces for sentence in reader.feed(piece)]
    return fed + list(reader.finish(cut_short=cut_short))


def said(reply, **more):
    return [(sentence.text, sentence.cited) for sentence in read(reply, **more)]


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        (" [1, 2].", (1, 2)),
        (" [1-3].", (1, 2, 3)),
        (" [1–2].", (1, 2)),
        ("[1][2].", (1, 2)),
        (" [1], [2].", (1, 2)),
        (". [2]", (2,)),
        (".[2][1]", (2, 1)),
        ("【1】.", (1,)),
        ("【2†source】.", (2,)),
        (" (Source 1).", (1,)),
        (" [Source 2].", (2,)),
        (" (Sources 1 and 2).", (1, 2)),
        (" (see abstract 2).", (2,)),
        (". Source 2.", (2,)),
        (", according to source 1.", (1,)),
        (", as shown in [2].", (2,)),
        (" ([1]).", (1,)),
        ("[^1].", (1,)),
        (" [1](http://localhost/x).", (1,)),
        (" [9].", (9,)),
        (" [0].", (0,)),
    ],
)
def test_citations_are_read_in_every_form(written, numbers):
    reply = f"Foo is quick{written} Bar is the slower of the two methods."
    assert said(reply) == [
        ("Foo is quick.", numbers),
        ("Bar is the slower of the two methods.", ()),
    ]


@pytest.mark.parametrize(
    ("reply", "sentence"),
    [
        ("According to Source 1, the cache is small.", "The cache is small."),
        ("Source 1 shows that mRNA decays.", "mRNA decays."),
        ("[1] proposes a cache.", "The paper proposes a cache."),
        ("Paper [1] proposes a cache.", "The paper proposes a cache."),
        ("The paper [1] proposes a cache.", "The paper proposes a cache."),
        ("Author et al. [1] propose a cache.", "Author et al. propose a cache."),
        ("[1] Foo is a cache.", "Foo is a cache."),
        ("The cache in [1] is small.", "The cache in the paper is small."),
        ("In [1], the cache is small.", "The cache is small."),
    ],
)
def test_a_citation_used_as_a_word_leaves_a_sentence(reply, sentence):
    assert said(reply) == [(sentence, (1,))]


def test_a_citation_that_is_the_next_subject_stays_with_it():
    assert said("Foo is quick [1]. [2] proposes a cache.") == [
        ("Foo is quick.", (1,)),
        ("The paper proposes a cache.", (2,)),
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "Scores lie in [0, 1].",
        "The exponent is in the range [1, 2].",
        "Weights lie in [-1, 1] or [0.5, 2].",
        "The rank is in [4, 64].",
        "The entry $x[1]$ and the product $a*b*c$ are kept.",
        "They release an open source 7B model and open-source 3 more.",
        "In this paper 3 methods are compared.",
        "It calls top_k_mask on 2 * 3 * 4 cells.",
    ],
)
def test_what_only_looks_like_markup_is_kept(sentence):
    assert said(sentence) == [(sentence, ())]


def test_an_interval_that_an_abstract_holds_is_no_citation():
    papers = [Paper(abstract="It holds for $p \\in [1,2]$."), *PAPERS]
    assert said("It holds on [1, 2].", papers=papers) == [("It holds on [1, 2].", ())]


def test_markdown_becomes_plain_sentences_with_a_style():
    reply = (
        "## Results\n\n**Foo** is *very* `quick`. See [the site](http://localhost/a).\n---\n"
        "- One ![x](http://localhost/b.png)item\n2. Another \\(x^2\\)\n**Method**\n"
        "```text\nIn a fence.\n```\n[2]: http://localhost/c"
    )
    assert [(sentence.style, sentence.text) for sentence in read(reply)] == [
        ("heading", "Results"),
        ("paragraph", "Foo is very quick."),
        ("paragraph", "See the site."),
        ("bullet", "One item"),
        ("numbered", "Another $x^2$"),
        ("heading", "Method"),
        ("paragraph", "In a fence."),
    ]


def test_a_table_cell_is_said_with_its_row_and_column():
    table = "| Model | Accuracy | Size |\n|---|:-:|--|\n| Foo [2] | 94% | 7B |"
    assert said(table) == [("Foo, Accuracy: 94%.", (2,)), ("Foo, Size: 7B.", (2,))]


@pytest.mark.parametrize(
    "reply",
    [
        "Foo reaches 94.5% vs. 90.1% for Bar et al. on tests. [1] It is quick, e.g. On GPUs [2].",
        "**Foo is quick. It is also very small indeed, and cheap.** Bar is neither of those [1].",
        "The bound is $n! A + B + C + D + E + F + G + H$ at most. It is tight for every large n.",
        "Foo costs $5 to run. Bar costs $10 to run, which is more.\r\n\r\n- Both are cheap [1, 2].",
        "Foo is quick. (Sources 1 and 2) Bar is slow. According to Source 2, it is also large.",
    ],
)
def test_the_sentences_do_not_depend_on_how_the_stream_is_cut(reply):
    whole = read(reply + "\n", size=10_000)
    assert len(whole) > 1
    assert all(read(reply, size) == whole for size in (1, 2, 7, 30))


@pytest.mark.parametrize(
    ("ending", "kept"), [("Foo wins only when", 1), ("Foo reaches 94.", 1), ("Foo wins [1].", 2)]
)
def test_a_sentence_that_was_cut_off_is_left_out(ending, kept):
    assert len(read(f"Bar is slow. {ending}", cut_short=True)) == kept
