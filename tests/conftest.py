import os

import pytest

from rag.settings import Settings


@pytest.fixture(scope="session", autouse=True)
def isolated_settings(tmp_path_factory):
    """Keep the developer's settings and libraries out of the tests; share only the model cache."""
    models = Settings.load().models_folder.resolve()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("RAG_", "OPENAI_"))]:
            patch.delenv(name)
        patch.setenv("RAG_MODELS", str(models))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        patch.chdir(tmp_path_factory.mktemp("work"))
        yield


@pytest.fixture(autouse=True)
def temporary_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def starter(isolated_settings):
    """The starter library. Shared by all tests, so leave it unchanged."""
    import rag

    return rag.Library.starter()


@pytest.fixture(scope="session")
def conference(isolated_settings, tmp_path_factory):
    """A library of `tests.conference.PAPERS`. Shared too, so leave it unchanged."""
    import rag
    from tests.conference import PAPERS

    with rag.Library(tmp_path_factory.mktemp("conference")) as library:
        library.add(*PAPERS)
        yield library
