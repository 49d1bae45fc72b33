"""The things that a person does on the page."""

from pathlib import Path

from playwright.sync_api import expect


class Visitor:
    def __init__(self, page):
        self.page = page
        self.requests = []
        self.errors = []
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(str(error)))

    def __call__(self, selector, **options):
        return self.page.locator(selector, **options)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def sign_in(self, name, password):
        self("input[type=text]").fill(name)
        self("input[type=password]").fill(password)
        self.page.keyboard.press("Enter")
        self.wait()

    def wait(self):
        self(".welcome").wait_for(state="attached")
        self(".toolbar").wait_for(state="attached")

    def reload(self):
        self.page.reload()
        self.wait()

    def open(self, tab):
        self.page.get_by_role("tab", name=tab).click()

    def type_question(self, question):
        self("#question textarea").fill(question)
        self.page.keyboard.press("Enter")

    def ask(self, question):
        earlier = self(".reply").count()
        self.type_question(question)
        reply = self(".reply:not([aria-busy])").nth(earlier)
        reply.wait_for()
        return reply

    def entry(self, title):
        return self(".entry", has_text=title)

    def mark(self, title, state):
        button = self.entry(title).locator(f"[data-state={state}]")
        button.click()
        expect(button).to_have_attribute("aria-pressed", "true")

    def download(self, name):
        with self.page.expect_download() as started:
            self.button(name).click()
        return Path(started.value.path())
