import re

import pytest

from rag.answer import Evidence
from rag.answering.attribution import attributed, with_authors
from rag.answering.checking.checker import load_checker
from rag.answering.related_work import draft
from rag.errors import InputError
from rag.library.store import Store
from rag.paper import Paper
from rag.settings import Settings
from tests.answering.themed_papers import themed_papers
from tests.llm_server import LLMServer, error

THREE = ("A. Author", "B. Writer", "C. Scribe")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("related"), Settings.load())
    store.add(*themed_papers())
    return store


def drafted(store, papers, server=None):
    settings = Settings.load()
    llm, checker = (server.llm(), load_checker(settings)) if server else (None, None)
    return draft(store, papers, llm=llm, checker=checker, settings=settings)


def test_papers_are_grouped_by_theme_and_every_sentence_is_cited(store):
    work = drafted(store, list(store))
    headings = [block.parts[0] for block in work.blocks if block.style == "heading"]
    assert headings == ["Federated learning", "Protein folding", "Speech recognition"]
    assert [claim.citations for claim in work.answer.claims] == [[n] for n in range(1, 13)]
    for claim, paper in zip(work.answer.claims, work.papers, strict=True):
        (evidence,) = claim.evidence
        assert evidence.quote == paper.abstract[evidence.start : evidence.end]
        assert re.search("“([^“]*)”\\.$", claim.text)[1] in evidence.quote
    sentence = (
        "Author et al. study “federated learning with slow clients and measure the gain” [2]."
    )
    assert sentence in work.markdown
    assert re.search(r"^2\. .*Slow Clients", work.markdown, re.MULTILINE)


def test_the_latex_cites_exactly_the_keys_of_the_bibliography(store):
    work = drafted(store, list(store))
    keys = re.findall(r"~\\cite\{(.*?)\}\.", work.latex)
    assert len(set(keys)) == 12
    assert keys == re.findall(r"^@\w+\{(.*),$", work.bibtex, re.MULTILINE)
    assert "\\paragraph{Protein folding}" in work.latex


def test_text_stays_text_and_formulas_stay_formulas(store):
    abstract = "We propose a_b & <img src=x> ![a](b) [7] for 5% of \\input{x} in $O(n^2)$ time."
    papers = [Paper(title="<b>#1</b>", abstract=abstract), Paper(abstract="Tides are rising.")]
    work = drafted(store, [*papers, papers[0]])
    assert len(work.papers) == 2
    assert not re.search(r"(?<!\\)(<img|<b>|\[7\]|\[a\])", work.markdown)
    assert all(text in work.latex for text in ("a\\_b \\&", "5\\%", "$O(n^2)$"))
    assert "\\input{" not in work.latex
    assert "$O(n^2)$" in work.markdown


@pytest.mark.parametrize("papers", [[], [Paper(title="Empty", abstract=" ")]])
def test_there_must_be_an_abstract_to_draft_from(store, papers):
    with pytest.raises(InputError, match="Choose papers"):
        drafted(store, papers)


@pytest.mark.parametrize(
    ("authors", "sentence", "prose"),
    [
        (THREE, "To this end, we propose Foo, a cache.", "Author et al. propose “Foo, a cache”."),
        (THREE[:2], "This paper studies caches.", "Author and Writer study “caches”."),
        (("A. van Author",), "We show that caches help.", "van Author shows that “caches help”."),
        (("Author, A.",), "Here we address caching.", "Author addresses “caching”."),
        ((), "We introduce Foo.", "One paper introduces “Foo”."),
        ((), "We introduce a cache.", "The Foo paper introduces “a cache”."),
        (THREE, "We design and test Foo.", "Author et al. state: “We design and test Foo”."),
        (THREE, "For small n, we prove it.", "Author et al. state: “For small n, we prove it”."),
    ],
)
def test_a_papers_own_words_are_attributed_and_quoted(authors, sentence, prose):
    paper = Paper(title="Foo: A Cache", abstract=sentence, authors=authors)
    assert attributed(paper, Evidence.of(paper, 0, len(sentence)), first=True).text == prose


@pytest.mark.parametrize(
    ("authors", "sentence", "prose"),
    [
        (THREE, "The authors build a cache.", "Author et al. build a cache."),
        (THREE[:1], "The authors build a cache.", "Author builds a cache."),
        (
            THREE[:1],
            "The authors build and test it.",
            "The authors of the Foo paper build and test it.",
        ),
        ((), "The authors build Foo.", "One paper builds Foo."),
        (THREE, "The cache is small.", "According to Author et al., the cache is small."),
        (THREE, "Foo is small.", "Foo is small."),
    ],
)
def test_an_llms_sentence_says_whose_work_it_describes(authors, sentence, prose):
    paper = Paper(title="Foo: A Cache", abstract=sentence, authors=authors)
    assert with_authors(paper, sentence, first=True) == prose


def test_an_llms_sentence_is_used_only_where_it_passes(store):
    def reply(request):
        if "slow clients" in request.prompt:
            return "The authors study federated learning with slow clients. It won a prize."
        return "The authors won a gold medal for their cooking."

    with LLMServer(reply) as server:
        work = drafted(store, list(store)[2:4], server)
    assert [claim.text for claim in work.answer.claims] == [
        "Author et al. study federated learning with slow clients.",
        "Author and Writer study “federated learning with banks and measure the gain”.",
    ]
    assert len(work.answer.withheld) == 1


def test_a_failing_llm_is_asked_once_and_the_draft_is_quoted(store):
    with LLMServer(error(401, "Unauthorized")) as server:
        work = drafted(store, list(store), server)
    assert len(server.requests) == 1
    assert work.blocks == drafted(store, list(store)).blocks
    assert "RAG_LLM_KEY" in work.answer.notices[0]
