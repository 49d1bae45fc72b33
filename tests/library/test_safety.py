import random
import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock

from evals import kills
from rag.errors import LibraryError
from rag.library.store import Store
from tests.library.samples import BREAD, OWLS, run_python

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and rlimits")


@pytest.fixture(scope="module")
def flushed(tmp_path_factory, synthetic):
    """A library large enough for Chroma to have written its graph to disk."""
    folder = tmp_path_factory.mktemp("flushed")
    with closing(Store(folder / "library", synthetic)) as store:
        store.add(kills.write_papers(folder / "old.jsonl", kills.PAPERS))
    return store.folder


@pytest.fixture
def large(flushed, tmp_path, open_store, synthetic):
    shutil.copytree(flushed, tmp_path / "library")
    return open_store(settings=synthetic)


def finds_its_papers(store):
    ids, vectors = store.paper_vectors()
    return all(list(store.vector_search(vectors[row], 1)) == [ids[row]] for row in (0, 5, -1))


def chroma_answers(store):
    with store._database.reading() as db:
        stamp = db.fact("vectors_stamp")
    ids, vectors = store.paper_vectors()
    keys = store._index.nearest(vectors[-1], 1, stamp)
    return keys is not None and keys[0].startswith(ids[-1])


def wait_for_repair(store):
    while store._index._repair and store._index._repair.is_running():
        time.sleep(0.05)


def scramble(path):
    data = bytearray(path.read_bytes())
    middle = len(data) // 2
    data[middle:] = random.Random(0).randbytes(len(data) - middle)
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("chroma", shutil.rmtree),
        ("chroma.sqlite3", scramble),
        ("link_lists.bin", scramble),
    ],
)
def test_damaged_chroma_still_answers_and_is_rebuilt(large, pattern, damage):
    damage(next(large.folder.rglob(pattern)))
    assert "Chroma" in large.problems()[0]
    assert finds_its_papers(large)
    wait_for_repair(large)
    assert large.problems() == []
    assert chroma_answers(large)


def test_damage_to_any_of_chromas_files_is_noticed(large):
    files = [path for path in (large.folder / "chroma").rglob("*") if path.is_file()]
    assert len(files) > 5
    for path in files:
        whole = path.read_bytes()
        for damage in (scramble, lambda path: path.write_bytes(b""), Path.unlink):
            damage(path)
            assert large.problems(), path
            path.write_bytes(whole)
    assert large.problems() == []


def test_chroma_is_written_even_if_no_child_process_can_start(large, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(large.folder / "no-python"))
    large.reindex()
    assert chroma_answers(large)


def test_reading_and_small_changes_do_not_rebuild_chroma(large):
    files = list(large.folder.rglob("chroma.sqlite3"))
    for change in (lambda: None, lambda: large.add(OWLS), lambda: large.remove(large.select()[3])):
        change()
        assert chroma_answers(large)
        large.close()
        assert large.problems() == []
    assert list(large.folder.rglob("chroma.sqlite3")) == files


def test_many_removals_rebuild_chroma_and_leave_no_old_files(large):
    [before] = large.folder.rglob("chroma.sqlite3")
    large.remove(*large.select()[:900])
    [after] = large.folder.rglob("chroma.sqlite3")
    assert after != before
    assert kills.unreachable(large) == []


def test_search_does_not_wait_for_a_writer(large):
    with FileLock(large.folder / "chroma.lock"), large._database.writing():
        assert not chroma_answers(large)
        assert finds_its_papers(large)


def test_removing_does_not_wait_for_an_import(large):
    [removed], vectors = large.select()[:1], large.paper_vectors()[1]
    with FileLock(large.folder / "embed.lock"), FileLock(large.folder / "chroma.lock"):
        large.remove(removed)
        assert removed not in large.vector_search(vectors[0], 5)


def test_two_adds_at_once_land_and_an_open_library_sees_them(large, synthetic, tmp_path):
    assert chroma_answers(large)
    files = [kills.write_papers(tmp_path / f"{name}.jsonl", 150) for name in ("left", "right")]
    adding = [kills.start_add(file, large.folder, synthetic) for file in files]
    while any(process.poll() is None for process in adding):
        assert finds_its_papers(large)
        time.sleep(0.5)
    assert [process.returncode for process in adding] == [0, 0]
    wait_for_repair(large)
    assert (len(large), large.problems()) == (kills.PAPERS + 300, [])
    assert chroma_answers(large)
    assert kills.unreachable(large, every=20) == []


def test_threads_can_make_and_fill_one_library_at_once(open_store, synthetic, tmp_path):
    files = [kills.write_papers(tmp_path / f"{name}.jsonl", 40) for name in "abc"]
    with ThreadPoolExecutor(4) as pool:
        reports = list(pool.map(lambda file: open_store(settings=synthetic).add(file), files * 2))
    assert sum(report.added for report in reports) == 120
    assert sum(report.embedded for report in reports) == 120
    assert kills.unreachable(open_store(settings=synthetic)) == []


def test_an_interrupted_import_resumes_where_it_stopped(open_store, synthetic, tmp_path):
    def interrupt(stage, done, total):
        if stage == "embedding" and done:
            raise KeyboardInterrupt

    store = open_store(settings=synthetic)
    with pytest.raises(KeyboardInterrupt):
        store.add(kills.write_papers(tmp_path / "new.jsonl", 200), progress=interrupt)
    waiting = store.pending()
    assert 0 < waiting < len(store) == 200
    assert store.add().embedded == waiting


@posix_only
@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM"])
def test_a_kill_aimed_at_the_flush_loses_nothing(tmp_path, synthetic, name):
    file = kills.write_papers(tmp_path / "new.jsonl", kills.PAPERS)
    outcome = kills.kill_import(
        file, tmp_path / "library", synthetic, signal.Signals[name], None, every=20
    )
    assert outcome.fault is None
    assert outcome.killed


@posix_only
@pytest.mark.parametrize("most_bytes", [20_000, 700_000])
def test_a_full_disk_gives_one_line_and_loses_nothing(tmp_path, open_store, synthetic, most_bytes):
    file = kills.write_papers(tmp_path / "new.jsonl", 400)
    script = f"""
import resource, sys
from rag.library.store import LibraryError, Settings, Store
resource.setrlimit(resource.RLIMIT_FSIZE, ({most_bytes}, {most_bytes}))
settings = Settings(embedder="synthetic", embedder_url={synthetic.embedder_url!r})
try:
    Store({str(tmp_path / "library")!r}, settings).add({str(file)!r})
except LibraryError as error:
    sys.exit(str(error))
"""
    [message] = run_python(script).stderr.splitlines()
    assert "free some" in message
    store = open_store(settings=synthetic)
    store.add(file)
    assert (len(store), kills.unreachable(store, 20), store.problems()) == (400, [], [])


@posix_only
def test_a_library_on_a_full_disk_can_still_be_searched(large):
    large.close()
    script = f"""
import resource
from rag.library.store import Settings, Store
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
store = Store({str(large.folder)!r}, Settings())
ids, vectors = store.paper_vectors()
print(len(store.keyword_search(["sampl"], 3)), list(store.vector_search(vectors[0], 1)) == ids[:1])
"""
    assert run_python(script).stdout.split() == ["3", "True"]


def test_an_open_library_follows_its_folder_being_made_anew(large, open_store, synthetic, tmp_path):
    assert finds_its_papers(large)
    large.paper_vectors()
    shutil.rmtree(large.folder)
    open_store(settings=synthetic).add(kills.write_papers(tmp_path / "new.jsonl", 9))
    assert (len(large), kills.unreachable(large)) == (9, [])


def test_the_users_own_files_in_the_folder_are_left_alone(open_store, synthetic):
    names = ["chroma/chroma.sqlite3", "chroma/notes/a", "library.sqlite3-old", "draft.sqlite3"]
    own = [Path("library", name) for name in names]
    for path in own:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    store = open_store(settings=synthetic)
    store.add(OWLS)
    store.reindex()
    assert chroma_answers(store)
    assert [path.read_text() for path in own] == ["mine"] * len(own)


def test_an_import_stopped_while_reading_goes_on_and_names_what_is_gone(
    open_store, synthetic, tmp_path
):
    def interrupt(stage, done, total):
        raise KeyboardInterrupt

    store = open_store(settings=synthetic)
    long, gone = (kills.write_papers(tmp_path / f"{name}.jsonl", 260) for name in ("long", "gone"))
    with pytest.raises(KeyboardInterrupt):
        store.add(long, gone, progress=interrupt)
    gone.unlink()
    assert len(store) < 260
    assert "not been read to the end" in store.problems()[0]
    assert [entry.place for entry in store.add().skipped] == [str(gone)]
    assert (len(store), store.problems()) == (260, [])


def test_reindexing_mends_an_embedder_whose_dimension_changed(open_store, synthetic):
    store = open_store(settings=synthetic)
    store.add(OWLS)
    with store._database.writing() as db:
        db.set_fact("dimension", 7)
    with pytest.raises(LibraryError, match="rag reindex --embedder synthetic"):
        store.add(BREAD)
    store.reindex("synthetic")
    assert (len(store), store.problems()) == (2, [])
