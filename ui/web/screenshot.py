"""`python -m ui.web.screenshot [FILE]` takes the README's picture of the chat.

It needs the development extras, and Chromium on the PATH or from `playwright install`.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Playwright, sync_playwright

import rag
from ui.web.access import Access
from ui.web.server import serving
from ui.web.workspace import Workspace

_PATIENCE_MS = 120_000
_QUESTIONS = (
    "What does VEPO beat?",
    "How much does AsyncThink cut latency?",
    "How many GPUs was it trained on?",
)


def find_chromium(playwright: Playwright) -> str | None:
    names = ("chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path)
    return next(filter(None, map(shutil.which, names)), None)


def take(file: Path) -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        chromium = find_chromium(playwright)
        if not chromium:
            sys.exit("There is no Chromium. Install it, or run `playwright install chromium`.")
        workspace = Workspace(rag.Library.starter(), Access(), Path(folder))
        with (
            serving(workspace) as url,
            playwright.chromium.launch(executable_path=chromium) as browser,
        ):
            page = browser.new_page(viewport={"width": 1200, "height": 840}, device_scale_factor=2)
            page.set_default_timeout(_PATIENCE_MS)
            page.goto(url)
            page.locator(".examples").wait_for()
            for number, question in enumerate(_QUESTIONS):
                page.get_by_role("textbox", name="Question").fill(question)
                page.keyboard.press("Enter")
                page.locator(".reply:not([aria-busy])").nth(number).wait_for()
            page.locator(".reply .cites .cite").last.click()
            page.locator("#sources mark.current").first.wait_for()
            page.locator(".question").first.evaluate("question => question.scrollIntoView()")
            page.screenshot(path=file)


if __name__ == "__main__":
    take(Path(sys.argv[1] if len(sys.argv) > 1 else "docs/screenshot.png"))
