import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.readers.samples import (
    ABSTRACT,
    AUTHORS,
    OTHER_ABSTRACT,
    OTHER_TITLE,
    TITLE,
    papers_in,
    read_all,
)

PAPERS = [(TITLE, ABSTRACT), (OTHER_TITLE, OTHER_ABSTRACT)] * 2
NAMES = ", ".join(AUTHORS)
LAYOUTS = [
    "{title}\n{abstract}\n\n",
    "{title}\n\n{abstract}\n\n\n",
    "{n}. {title}\n{names}\n{abstract}\n\n",
    "{title}\n{names}\nAbstract\n{abstract}\n\n",
    "[{n}] {title}\n\n{names}\n\nAbstract: {abstract}\n\n",
    "Title: {title}\nAuthors: {names}\nAbstract: {abstract}\n",
    "TITLE:\n{title}\n\nABSTRACT:\n{abstract}\n\nKeywords: sea, air\n=====\n",
    "Authors: {names}\nTitle: {title}\nAbstract: {abstract}\n\n",
    "Paper {n}\nTitle: {title}\nAbstract: {abstract}\n\n",
    "标题：{title}\n作者：{names}\n摘要：{abstract}\n\n",
    "## {title}\n\n{abstract}\n\n",
    "## {n}. [{title}](https://example.org/{n})\n*{names}*\n\n### Abstract\n\n"
    "> {abstract}\n\n---\n",
    "## Paper {n}\n\n- **Title:** {title}\n- **Authors:** {names}\n- **Abstract:** {abstract}\n\n",
    "- **{title}**\n  {names}\n  {abstract}\n",
    "## {title}\n\n{abstract}\n\n```bibtex\n@article{{key,\n year={{2020}}\n}}\n```\n\n",
    "{title}\n-----\n\n{abstract}\n\n",
    "### {title}\n[PDF](https://example.org/{n}.pdf)\n<details><summary>Abstract</summary>\n"
    "{abstract}\n</details>\n\n",
]


def wrapped(text, width):
    return "\n".join(textwrap.fill(line, width) for line in text.split("\n"))


@pytest.mark.parametrize("width", [60, 100, 9999])
@pytest.mark.parametrize("heading", ["", "# ICML 2024 accepted papers\n\n"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_titled_lists_in_many_layouts(layout, heading, width):
    text = "".join(
        layout.format(n=n, title=title, names=NAMES, abstract=wrapped(abstract, width))
        for n, (title, abstract) in enumerate(PAPERS, 1)
    )
    papers = papers_in(heading + text)
    assert [(paper.title, paper.abstract) for paper in papers] == PAPERS
    assert {paper.authors for paper in papers} == {AUTHORS if "{names}" in layout else ()}
    assert {(p.venue, p.year) for p in papers} == {("ICML", 2024) if heading else (None, None)}


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
@pytest.mark.parametrize(("between", "width"), [("\n\n", 9999), ("\n\n", 72), ("\n", 9999)])
def test_untitled_abstracts_take_venue_and_year_from_the_heading(between, width, encoding):
    abstracts = [abstract for _, abstract in PAPERS]
    text = between.join(["NeurIPS 2026 论文列表", *(wrapped(text, width) for text in abstracts)])
    papers = papers_in(text.encode(encoding))
    assert [paper.abstract for paper in papers] == abstracts
    assert {(p.venue, p.year, p.title_derived, p.authors) for p in papers} == {
        ("NeurIPS", 2026, True, ())
    }
    assert papers[0].title == "TideNet"


def test_each_heading_holds_until_the_next():
    papers = papers_in(f"ICML 2023\n\n{ABSTRACT}\n\nICLR 2024\n\n{OTHER_ABSTRACT}")
    assert [(paper.venue, paper.year) for paper in papers] == [("ICML", 2023), ("ICLR", 2024)]


def test_a_heading_over_untitled_abstracts_is_not_their_title():
    papers = papers_in(f"Things about the sea\n\n{ABSTRACT}\n\n{OTHER_ABSTRACT}")
    assert [paper.title_derived for paper in papers] == [True, True]


def test_the_paragraphs_of_a_labelled_abstract_stay_together():
    [paper] = papers_in(f"Title: {TITLE}\nAbstract: {ABSTRACT}\n\n{OTHER_ABSTRACT}")
    assert paper.abstract == f"{ABSTRACT} {OTHER_ABSTRACT}"


def test_a_title_without_an_abstract_is_reported():
    papers, [skipped] = read_all(f"## Lonely Title\n\n## {TITLE}\n\n{ABSTRACT}")
    assert [paper.title for paper in papers] == [TITLE]
    assert str(skipped) == "papers.dat, line 1: no abstract (“Lonely Title”)"


def test_a_title_may_be_a_sentence_with_its_full_stop():
    title, abstract = "Gulls nest on the steepest cliffs.", f"{OTHER_ABSTRACT} {ABSTRACT}"
    papers = papers_in(f"{title}\n\n{wrapped(abstract, 72)}\n\n" * 2)
    assert [(paper.title, paper.abstract) for paper in papers] == [(title, abstract)] * 2


def test_a_long_title_and_an_address_are_wrapped_like_the_rest():
    title = f"{TITLE}: A Study of Three Coasts and Their Harbours"
    abstract = f"{ABSTRACT} Code is here. https://example.org/{'tide' * 12}"
    [paper] = papers_in(wrapped(f"Title: {title}\nAuthors: {NAMES}\nAbstract: {abstract}", 70))
    assert (paper.title, paper.abstract, paper.authors) == (title, abstract, AUTHORS)


def test_a_chinese_list_in_gbk():
    abstract = (
        "潮汐预测对港口十分重要，但是大型模型运行缓慢。我们提出一种只读取一个验潮站的小模型。" * 4
    )
    [paper] = papers_in(f"小模型潮汐预测\n{wrapped(abstract, 40)}".encode("gbk"))
    assert (paper.title, paper.abstract) == ("小模型潮汐预测", abstract)


SENTENCES = [f"{part.rstrip('.')}." for part in f"{ABSTRACT} {OTHER_ABSTRACT}".split(". ")]
abstracts = st.lists(st.sampled_from(SENTENCES), min_size=3, max_size=8).map(" ".join)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(abstracts, min_size=1, max_size=4), st.integers(40, 180))
def test_wrapping_at_any_width_changes_no_abstract(texts, width):
    papers = papers_in("\n\n".join(wrapped(text, width) for text in texts))
    assert [paper.abstract for paper in papers] == texts
