import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from rag.errors import LibraryError, ModelError
from rag.library.marks import Mark
from rag.paper import Filters
from rag.settings import DEFAULT_EMBEDDER
from tests.library.samples import BREAD, OWLS, nearest, titles
from tests.llm_server import dead_url


def run_sql(folder, script):
    folder.mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / "library.sqlite3")) as db:
        db.executescript(script)


def test_a_library_written_in_format_1_opens(tmp_path, open_store):
    run_sql(tmp_path / "library", Path(__file__).with_name("format_1.sql").read_text("utf-8"))
    store = open_store()
    [owls] = store.get(["owls-again"])
    assert (owls.id, owls.authors, owls.year) == ("owls", ("Ada Áuthor",), 2023)
    assert store.embedder_name == "four-dimensions"
    assert store.marks() == {"owls": Mark("keep", "cite this")}
    assert list(store.keyword_search(["owl"], 5, Filters(author="author"))) == ["owls"]
    assert store.add().embedded == 0
    assert store.vector_search(np.float32([0, 1, 0, 0]), 1) == {"bread": 1.0}
    assert store.problems() == []
    assert [paper.id for paper in store.remove("papers.jsonl")] == ["owls", "bread"]


def test_a_newer_format_is_refused_untouched(store, open_store):
    store.add(OWLS)
    store.close()
    run_sql(store.folder, "PRAGMA user_version = 2")

    def contents():
        return {path: path.read_bytes() for path in store.folder.rglob("*") if path.is_file()}

    before = contents()
    with pytest.raises(LibraryError, match=r"format 2.*Upgrade"):
        open_store()
    assert contents() == before


def test_things_that_are_no_library_are_refused(tmp_path, open_store):
    (tmp_path / "file").write_text("text")
    run_sql(tmp_path / "foreign", "CREATE TABLE other (x)")
    (tmp_path / "garbage").mkdir()
    (tmp_path / "garbage/library.sqlite3").write_text("garbage" * 999)
    for name, message in (
        ("file", "a folder"),
        ("foreign", "not a library"),
        ("garbage", "damaged"),
    ):
        with pytest.raises(LibraryError, match=message):
            open_store(name)


def test_keywords_made_by_other_code_are_rebuilt(store, open_store):
    store.add(OWLS)
    run_sql(
        store.folder,
        "UPDATE keywords SET abstract = 'obsolete';"
        "UPDATE facts SET value = '0.0' WHERE name = 'derived_version'",
    )
    assert open_store().frequency(["obsolete", "valley"]) == {"obsolete": 0, "valley": 1}


def test_another_embedder_of_the_same_size_is_refused_until_reindexing(open_store, synthetic):
    store = open_store(settings=synthetic)
    store.add(OWLS, BREAD)
    assert store.paper_vectors()[1].shape == (2, 384)
    with pytest.raises(LibraryError, match=f"rag reindex --embedder {DEFAULT_EMBEDDER}"):
        open_store(embedder=DEFAULT_EMBEDDER)
    open_store().reindex(DEFAULT_EMBEDDER)
    assert nearest(open_store(embedder=DEFAULT_EMBEDDER), "baking bread") == [BREAD.title]
    with pytest.raises(LibraryError, match="built with"):
        nearest(store, "baking bread")


def test_a_model_that_fails_costs_no_vectors(store, open_store):
    store.add(OWLS)
    with dead_url() as url, pytest.raises(ModelError):
        open_store(embedder_url=url).reindex("broken")
    assert (store.pending(), store.embedder_name) == (0, DEFAULT_EMBEDDER)
    assert titles(store) == nearest(store, "owls")


def test_a_vector_of_another_size_is_refused(store):
    store.add(OWLS)
    with pytest.raises(LibraryError, match="384 dimensions"):
        store.vector_search(np.ones(8, np.float32), 1)
