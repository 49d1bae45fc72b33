from zipfile import ZipFile

from playwright.sync_api import expect

import rag
from rag.library.marks import Mark
from tests.ui.web.samples import MOSSMAP, write_jsonl


def id_of(library, name):
    return next(paper.id for paper in library if name in paper.title)


def test_an_upload_takes_over_from_the_starter_and_is_answered_from(serve, visit, tmp_path):
    user = visit(serve(None))
    expect(user("#header")).to_contain_text("model-written digests")
    user.open("Papers")
    expect(user(".entry .tag").first).to_have_text("derived label")
    user.button("Next").click()
    expect(user(".pager")).to_contain_text("2 of 2")

    file = write_jsonl(tmp_path / "new.jsonl", MOSSMAP, {"title": "No abstract here"})
    user("#upload input[type=file]").set_input_files(file)

    expect(user("#report")).to_contain_text("1 added")
    expect(user("#report li")).to_contain_text("new.jsonl")
    assert "upload-" not in user("#report").inner_text()
    expect(user(".entry .title")).to_have_text([MOSSMAP.title])
    expect(user("#header")).not_to_contain_text("model-written digests")
    user.open("Chat")
    expect(user.ask("How many bogs does MossMap cover?")).to_contain_text("52 bogs")
    with rag.Library() as own:
        assert [paper.title for paper in own] == [MOSSMAP.title]


def test_a_shortlist_is_kept_exported_compared_and_asked(library, serve, visit):
    user = visit(serve(library))
    user.open("Papers")
    user.entry("QuillNet").locator(".note").fill("Read section 3")
    user.mark("QuillNet", "keep")
    user.mark("TideCast", "keep")
    user.mark("BeeCount", "skip")
    assert library.marks()[id_of(library, "QuillNet")] == Mark("keep", "Read section 3")

    bibtex = user.download("BibTeX").read_text()
    assert "QuillNet" in bibtex and "TideCast" in bibtex and "BeeCount" not in bibtex
    user.button("Show").click()
    expect(user(".entry")).to_have_count(2)

    user.button("Compare").click()
    expect(user(".reply:not([aria-busy]) tbody tr:visible")).to_have_count(2)
    user.open("Papers")
    user.button("Draft related work").click()
    with ZipFile(user.download("Download LaTeX and .bib")) as bundle:
        assert "\\cite" in bundle.read("related-work.tex").decode()

    user.page.get_by_label("Only my shortlist").check()
    reply = user.ask("How close is BeeCount to a manual count?")
    expect(reply).to_have_attribute("data-status", "not_found")
    expect(reply).to_contain_text("among 2 chosen papers")


def test_papers_are_searched_filtered_ranked_and_removed(library, serve, visit):
    user = visit(serve(library))
    user.open("Papers")
    titles = user(".entry .title")
    user("#interests textarea").fill("insects and honey")
    user.button("Rank the list").click()
    expect(titles.first).to_contain_text("BeeCount")
    user.button("Show all").click()
    expect(titles.first).to_contain_text("QuillNet")

    user("#search input").fill("flood forecasts")
    user.page.keyboard.press("Enter")
    expect(titles.first).to_contain_text("TideCast")
    user.button("Show all").click()
    expect(user("#search input")).to_have_value("")

    user("#papers").get_by_label("Venue").click()
    user.page.get_by_role("option", name="ICML").click()
    expect(titles).to_have_count(1)
    user.page.on("dialog", lambda dialog: dialog.accept())
    user.button("Remove").click()
    expect(user("#header")).to_contain_text("2 papers")
    expect(titles).to_have_count(0)
    assert all("QuillNet" not in paper.title for paper in library)


def test_the_map_names_papers_and_scopes_the_chat(starter, serve, visit):
    user = visit(serve(starter))
    user.open("Map")
    topic = starter.topics()[0]
    expect(user(".topic").first).to_contain_text(topic.label)
    expect(user("#map .working")).to_be_hidden()
    dot = user("#map canvas").evaluate(
        """canvas => {
            const { data, width, height } = canvas.getContext("2d")
                .getImageData(0, 0, canvas.width, canvas.height);
            for (let pixel = 0; pixel < width * height; pixel++) {
                const [r, g, b, alpha] = data.slice(4 * pixel, 4 * pixel + 4);
                const isColoured = alpha > 150 && Math.max(r, g, b) - Math.min(r, g, b) > 50;
                if (isColoured) return { x: pixel % width, y: Math.floor(pixel / width) + 3 };
            }
        }"""
    )
    user("#map canvas").hover(position=dot)
    expect(user("#map .tooltip")).to_contain_text("(derived label)")

    user(".topic").first.click()
    expect(user("#topics .card")).to_have_count(len(topic.paper_ids))
    user.button("Ask within this topic").click()
    expect(user(".chip")).to_be_visible()
    reply = user.ask("How many papers are there?")
    expect(reply).to_contain_text(f"among {len(topic.paper_ids)} chosen papers")


def test_a_draft_gets_a_verdict_and_evidence_for_each_sentence(library, serve, visit):
    user = visit(serve(library))
    user.open("Check a draft")
    user("#text textarea").fill(
        "TideCast warns of floods 14 hours ahead. QuillNet does not lower the character error "
        "rate on the Vellum benchmark. Penguins migrate across the Sahara every winter."
    )
    user.button("Check").click()
    expect(user(".finding .verdict")).to_have_text(["supported", "contradicted", "unsupported"])
    expect(user(".finding.contradicted blockquote > p")).to_contain_text(["3.1%"])


def test_two_users_share_no_conversations_marks_or_notes(library, serve, visit):
    url = serve(library, logins={"one": "first", "two": "second"})
    user = visit(url, login=("one", "first"))
    user.ask("What is QuillNet?")
    user.open("Papers")
    user.entry("QuillNet").locator(".note").fill("private thought")
    user.mark("QuillNet", "keep")

    # The same browser, which still holds the id of the first user's conversation.
    user.page.get_by_role("link", name="Sign out").click()
    user.sign_in("two", "second")
    expect(user("#header")).to_contain_text("two")
    user.open("Papers")
    expect(user.entry("QuillNet").locator(".note")).to_have_value("")
    expect(user("[aria-pressed=true], .question, .menu")).to_have_count(0)
    assert list(library.marks("one").values()) == [Mark("keep", "private thought")]


def test_read_only_visitors_see_nothing_of_the_owner_or_each_other(library, serve, visit):
    library.mark(id_of(library, "QuillNet"), "keep", "private thought")
    url = serve(library, read_only=True)
    first = visit(url)
    first.ask("What is TideCast?")
    first.reload()
    expect(first(".question")).to_have_count(1)

    second = visit(url)
    second.open("Papers")
    expect(second(".entry")).to_have_count(3)
    expect(second(".question, .menu, .note, [data-action=mark], #upload")).to_have_count(0)
    assert "private thought" not in second.page.content()
