import pytest

from evals.kills import synthetic_embedder
from rag.library.store import Store
from rag.settings import Settings


@pytest.fixture
def open_store(tmp_path):
    opened = []

    def open_(name="library", settings=None, **arguments):
        opened.append(Store(tmp_path / name, settings or Settings.load(**arguments)))
        return opened[-1]

    yield open_
    for store in opened:
        store.close()


@pytest.fixture
def store(open_store):
    return open_store()


@pytest.fixture(scope="session")
def synthetic():
    with synthetic_embedder() as settings:
        yield settings
