import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

import rag
from tests.ui.web.samples import PAPERS
from tests.ui.web.visitor import Visitor
from ui.web.access import Access
from ui.web.screenshot import find_chromium
from ui.web.server import serving
from ui.web.workspace import Workspace

PATIENCE_MS = 60_000


@pytest.fixture(scope="session")
def built_library(tmp_path_factory):
    with rag.Library(tmp_path_factory.mktemp("built")) as library:
        library.add(*PAPERS)
    return library.path


@pytest.fixture
def library(built_library, tmp_path):
    with rag.Library(shutil.copytree(built_library, tmp_path / "papers")) as copy:
        yield copy


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(cleanup, monkeypatch, tmp_path):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path / "uploads"))

    def serve(library, **access):
        return cleanup.enter_context(serving(Workspace(library, Access(**access))))

    return serve


# Playwright keeps an event loop running in this thread, which other tests must not inherit.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        chromium = find_chromium(playwright)
        if not chromium:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
        with playwright.chromium.launch(executable_path=chromium) as browser:
            yield browser


@pytest.fixture
def visit(browser, cleanup):
    visitors = []

    def visit(url, login=None, **options):
        context = cleanup.enter_context(browser.new_context(**options))
        context.set_default_timeout(PATIENCE_MS)
        visitors.append(visitor := Visitor(context.new_page()))
        visitor.page.goto(url)
        visitor.sign_in(*login) if login else visitor.wait()
        return visitor

    yield visit
    assert [error for visitor in visitors for error in visitor.errors] == []
