import threading
from zipfile import ZipFile

from playwright.sync_api import expect

import rag
from tests.llm_server import LLMServer, Reply, delta
from tests.ui.web.samples import elsewhere, hostile
from ui.web.access import Access
from ui.web.server import serving
from ui.web.workspace import Workspace

ERROR_RATE = "What character error rate does QuillNet reach?"
BACKING = "QuillNet lowers the character error rate to 3.1% on the Vellum benchmark."


def use_llm(monkeypatch, server):
    monkeypatch.setenv("RAG_LLM_MODEL", server.model)
    monkeypatch.setenv("RAG_LLM_URL", server.url)


def test_a_citation_brings_up_its_abstract_with_the_evidence_marked(library, serve, visit):
    user = visit(serve(library), permissions=["clipboard-read", "clipboard-write"])
    expect(user("#header")).to_contain_text("papers · 3 papers")
    first = user.ask(ERROR_RATE)
    user(".card", has_text="QuillNet").wait_for()
    user.ask("How far ahead does TideCast warn of floods?")
    expect(user(".card").first).to_contain_text("TideCast")

    first.locator(".claim:has-text('3.1%') + .cites .cite").click()

    card = user(".card.current")
    expect(card.locator("mark.current")).to_have_text(BACKING)
    expect(card).to_contain_text("A. Author, B. Author · ICML 2023")
    expect(card.get_by_role("link")).to_have_attribute("href", "https://example.org/quillnet")
    expect(card.locator("math")).to_have_count(1)
    expect(card).to_contain_text("between $5 and $10.")

    first.get_by_role("button", name="Copy").click()
    assert "[1] QuillNet: Sparse" in user.page.evaluate("navigator.clipboard.readText()")
    with ZipFile(user.download("Download")) as bundle:
        assert "3.1%" in bundle.read("conversation.md").decode()
        assert "TideCast" in bundle.read("conversation.bib").decode()

    card.get_by_role("button", name="Similar papers").click()
    expect(user("#list .summary")).to_contain_text("Similar to QuillNet")
    expect(user(".entry:visible")).to_have_count(2)


def test_conversations_survive_a_reload_and_a_restart(library, visit, cleanup):
    with serving(Workspace(library, Access())) as url:
        user = visit(url)
        user(".examples button", has_text="What is QuillNet?").click()
        expect(user(".reply .cite").first).to_be_visible()
        user.button("New conversation").click()
        expect(user(".reply")).to_have_count(0)
        user.ask("What is TideCast?")
        user.reload()
        expect(user(".question")).to_have_text(["What is TideCast?"])

    with serving(Workspace(library, Access()), int(url.rpartition(":")[2])):
        user.reload()
        expect(user(".reply")).to_contain_text("tide gauges")
        user(".menu summary").click()
        user(".menu [data-open]", has_text="What is QuillNet?").click()
        expect(user(".question")).to_have_text(["What is QuillNet?"])
        expect(user.ask("What error rate does it reach?")).to_contain_text("3.1%")

        user.page.on("dialog", lambda dialog: dialog.accept())
        user(".menu summary").click()
        user(".menu [aria-current] [data-forget]").click()
        expect(user(".menu summary")).to_have_text("History (1)")
        expect(user(".question")).to_have_count(0)


def test_a_streamed_answer_can_be_stopped_and_retried(library, serve, visit, monkeypatch):
    release = threading.Event()

    def stalling():
        yield delta(f"{BACKING} [1] QuillNet was trained on 64 GPUs [1]. It also")
        release.wait(120)

    whole = f"{BACKING} [1] QuillNet was trained on 64 GPUs [1]."
    with LLMServer(Reply(stalling()), whole) as llm:
        use_llm(monkeypatch, llm)
        user = visit(serve(library))
        expect(user("#header")).to_contain_text(llm.model)
        try:
            user.type_question(ERROR_RATE)
            expect(user(".reply[aria-busy]")).to_contain_text("3.1%")
            user.button("Stop").click()
            expect(user(".reply")).to_contain_text("Stopped before the answer was complete")
            expect(user(".reply")).to_contain_text("3.1%")
        finally:
            release.set()

        user.button("Retry").click()
        expect(user(".reply:not([aria-busy])")).not_to_contain_text("Stopped")
        expect(user(".question")).to_have_count(1)
        withheld = user(".withheld p", has_text="64 GPUs")
        expect(withheld).to_be_hidden()
        user(".withheld summary").click()
        expect(withheld).to_be_visible()
        expect(user.ask("What is TideCast?")).to_contain_text("TideCast")


def test_hostile_text_stays_text_and_fetches_nothing(library, serve, visit, monkeypatch):
    with elsewhere() as (other, asked), LLMServer(f"Trojan {hostile(other)} [1].") as llm:
        attack = hostile(other)
        # Import strips tags, so they are also put where it leaves them: in a formula.
        abstract = f'We introduce Trojan, a compiler. {attack} $\\text{{<img src="{other}/f">}}^2$.'
        library.add(
            rag.Paper(title=f"Trojan {attack}", abstract=abstract, url="javascript:alert(1)")
        )
        use_llm(monkeypatch, llm)
        monkeypatch.setenv("RAG_SHOW_WITHHELD", "true")
        url = serve(library)
        # Without the browser's second line of defence, so that the first is what is tested.
        user = visit(url, bypass_csp=True)

        expect(user.ask("What is Trojan?")).to_contain_text(f"{other}/image")
        user.ask(attack)
        expect(user(".question").last).to_contain_text(f'<img src="{other}/img"')
        user.open("Papers")
        user.entry("Trojan").locator(".note").fill(f'">{attack}')
        user.mark("Trojan", "keep")
        user.open("Check a draft")
        user("#text textarea").fill(attack)
        user.button("Check").click()
        user(".finding").first.wait_for()
        user.reload()
        user.open("Papers")
        expect(user.entry("Trojan").locator(".note")).to_have_value(f'">{attack}')

        assert llm.requests
        expect(user(f"#tabs :is(img, form, [style*='url('], a[href^='{other}'])")).to_have_count(0)
        expect(user("a[href^='javascript']")).to_have_count(0)
        assert user.page.evaluate("window.hacked") is None
        assert [r for r in user.requests if not r.startswith((url, "data:", "blob:"))] == []
        assert asked == []


def test_faults_are_reported_without_their_details(library, serve, visit, monkeypatch, caplog):
    def broken(*arguments, **options):
        raise RuntimeError("secret detail")

    user = visit(serve(library))
    user.ask("What is TideCast?")
    user.type_question("why " * 2000)
    expect(user(".toast-body")).to_contain_text("Shorten it")
    expect(user("#tabs .error:visible")).to_have_count(0)
    monkeypatch.setattr(rag, "stream", broken)
    expect(user.ask("What is QuillNet?")).to_contain_text("Something went wrong")
    assert "secret detail" not in user.page.content()
    assert "secret detail" in caplog.text


def test_on_a_phone_the_sources_are_a_sheet_and_nothing_overflows(library, serve, visit):
    user = visit(serve(library), viewport={"width": 375, "height": 700}, color_scheme="dark")
    reply = user.ask("Compare QuillNet and TideCast")
    expect(reply.locator("tbody tr")).to_have_count(2)
    expect(user("#sources")).to_be_hidden()
    reply.locator(".cite").last.click()
    expect(user("mark.current").first).to_be_in_viewport()
    user.button("Close").click()
    expect(user("#question textarea")).to_be_in_viewport()
    assert user.page.evaluate("document.documentElement.scrollWidth") <= 375
