from contextlib import closing

import numpy as np
import pytest

from rag.errors import InputError
from rag.library.marks import Mark
from rag.library.store import Store
from rag.paper import Filters, Paper
from rag.settings import Settings
from rag.text.terms import terms
from tests.library.samples import BREAD, OWLS, TIDES, nearest, run_python, titles

CHINESE = Paper(title="扩散模型综述", abstract="本文回顾扩散模型在C++中的实现。")


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    with closing(Store(tmp_path_factory.mktemp("shelf"), Settings.load())) as store:
        store.add(OWLS, BREAD, TIDES, CHINESE)
        yield store


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (Filters(), [OWLS, BREAD, TIDES, CHINESE]),
        (Filters(venues=("neurips",)), [OWLS, TIDES]),
        (Filters(venues=("IPS", "icml")), [BREAD]),
        (Filters(venues=("NeurIPS",), first_year=2024), [TIDES]),
        (Filters(last_year=2023), [OWLS]),
        (Filters(author="AUTHOR ada"), [OWLS]),
        (Filters(author="Ada Writer"), []),
        (Filters(author="%"), []),
        (Filters(phrases=("language-model",)), [TIDES]),
        (Filters(phrases=("counts owls", "halves the error")), [OWLS]),
        (Filters(phrases=("halves an error",)), []),
        (Filters(phrases=("rage",)), []),
        (Filters(phrases=("each of them",)), [OWLS]),
        (Filters(phrases=("散模", "c++")), [CHINESE]),
        (Filters(ids=()), []),
    ],
)
def test_filters_hold_for_every_kind_of_read(shelf, filters, expected):
    ids = shelf.select(filters)
    assert titles(shelf, ids) == [paper.title for paper in expected]
    assert [paper.id for paper in shelf.page(filters, 1, 2)] == ids[1:3]
    assert shelf.paper_vectors(filters)[0] == ids
    assert set(shelf.keyword_search(terms("owl dough tide 综述"), 9, filters)) == set(ids)
    assert sorted(nearest(shelf, "anything", 9, filters=filters)) == sorted(titles(shelf, ids))


def test_tallies_are_largest_first_without_missing_values(shelf):
    assert list(shelf.tally("year").items()) == [(2024, 2), (2023, 1)]
    assert next(iter(shelf.tally("author").items())) == ("Bo Writer", 2)
    assert shelf.tally("venue", Filters(author="Writer")) == {"ICML": 1, "NeurIPS": 1}


def test_the_title_weighs_as_much_as_is_asked(shelf):
    def first(weight):
        return titles(
            shelf, shelf.keyword_search(terms("sourdough harbour"), 1, title_weight=weight)
        )

    assert (first(5.0), first(0.1)) == ([BREAD.title], [TIDES.title])


def test_query_syntax_in_a_term_is_only_text(shelf):
    assert shelf.keyword_search(['"', "NEAR(", "title:*", "", "\0"], 5) == {}


def test_terms_and_phrases(shelf):
    assert shelf.frequency(["error", "unheard"]) == {"error": 2, "unheard": 0}
    assert titles(shelf, shelf.having([terms("average error"), terms("tides")])) == [TIDES.title]
    assert shelf.having([terms("error average")]) == []


def test_chroma_and_exact_search_give_the_same_cosines(shelf):
    [query] = shelf.embedder.embed_queries(["baking bread"])
    found = shelf.vector_search(query, 4)
    assert titles(shelf, found)[0] == BREAD.title
    assert found == pytest.approx(shelf.vector_search(query, 4, exact=True))
    assert found == pytest.approx(shelf.similarity(query, shelf.select()))
    ids, matrix = shelf.paper_vectors()
    assert np.allclose(matrix @ query, [found[paper_id] for paper_id in ids], atol=1e-5)


def test_only_a_search_that_is_not_exact_loads_chroma(shelf):
    script = f"""
import sys
from rag.library.store import Store, Settings
store = Store({str(shelf.folder)!r}, Settings())
for exact in (True, False):
    store.vector_search(store.paper_vectors()[1][0], 1, exact=exact)
    print("chromadb" in sys.modules)
"""
    assert run_python(script).stdout.split() == ["False", "True"]


def test_marks_are_per_user_and_return_with_their_paper(open_store):
    store = open_store()
    store.add(OWLS)
    [paper_id] = store.select()
    store.mark(paper_id, "keep", "cite this")
    store.mark(paper_id, "skip", user="other")
    store.mark(paper_id, None, user="other")
    store.remove(paper_id)
    assert store.marks() == {}
    store.add(OWLS)
    assert open_store().marks() == {paper_id: Mark("keep", "cite this")}
    assert store.marks("other") == {}
    for arguments in ((paper_id, "love"), ("unknown", "keep")):
        with pytest.raises(InputError):
            store.mark(*arguments)
