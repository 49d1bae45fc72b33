import re
from dataclasses import replace
from html import unescape

import pytest
from markdown_it import MarkdownIt

from rag.answer import Answer, Bar, Chart, Claim, Evidence, Line, Table
from rag.paper import Filters, Paper
from tests.ui.web.samples import QUILLNET, hostile
from ui.web.access import Access
from ui.web.conversations import Turn
from ui.web.downloads import conversation_files
from ui.web.markup import highlighted, link, prose, render

PAPER = replace(QUILLNET, id="quill")
ATTACK = hostile("http://127.0.0.1:9")


def claim(paper, words, text="A claim.", verdict="supported"):
    start = paper.abstract.index(words)
    evidence = replace(Evidence.of(paper, start, start + len(words)), source=1)
    return Claim(text, verdict, (evidence,), reason=text)


def turn_of(**fields):
    answer = Answer(**{"question": "Why?", "status": "answered", **fields})
    return Turn(1, "ask", answer.question, answer, finished=True)


def reply(turn):
    return render("reply", turn=turn, running=False, latest=True)


def hostile_turn():
    text = f"{ATTACK} $a_{{![x](http://127.0.0.1:9/f)}}$"
    paper = Paper(id=text, title=text, abstract=text, authors=(text,), venue=text, url=text)
    said = claim(paper, text, text)
    return turn_of(
        question=text,
        blocks=(
            Line((text, said)),
            Line((text,), "heading"),
            Table((text, text), ((text, said),)),
            Chart(text, (Bar(text, 1, 2),)),
        ),
        sources=[paper],
        related=[paper],
        withheld=[replace(said, verdict="contradicted")],
        notices=[text],
        understood=text,
        filters=Filters(author=text),
    )


def test_formulas_are_drawn_and_prices_are_not():
    assert "<msup><mi>x</mi><mn>2</mn></msup>" in prose("It costs $x^2$ steps.")
    assert prose("Between $5 and $10 <b>") == "Between $5 and $10 &lt;b&gt;"


@pytest.mark.parametrize(
    "formula",
    [
        r"$\text{<img src=x onerror=alert(1)>}^2$",
        r"$\text{&#60;img src=x&#62;}^2$",
        r"$\href{javascript:alert(1)}{x}^2$",
        r"$\style{background:url(x)}{x}^2$",
        r"$\def\a{\a\a}\a^2$",
        r"$x^{2$",
    ],
)
def test_a_formula_cannot_carry_html(formula):
    tags = re.findall(r"<[^>]*>", prose(formula))
    assert [
        tag for tag in tags if not re.fullmatch(r'</?m\w+( (stretchy|class)="\w+")?>', tag)
    ] == []


def test_overlapping_evidence_is_marked_for_each_claim_and_loses_no_text():
    paper = Paper(id="p", abstract="One two three four.")
    marked = highlighted(paper, [claim(paper, "One two"), claim(paper, "two three")])
    assert marked == (
        '<mark data-claims="0">One </mark><mark data-claims="0 1">two</mark>'
        '<mark data-claims="1"> three</mark> four.'
    )


def test_evidence_that_ends_inside_a_formula_takes_in_all_of_it():
    marked = highlighted(PAPER, [claim(PAPER, "runs in $O(n")])
    assert re.search(r"<mark[^>]*>runs in <math>.*</math></mark> time", marked)


def test_only_web_addresses_become_links():
    assert link(replace(PAPER, url="javascript:alert(1)")) is None
    assert link(replace(PAPER, url=None, doi="10.1/a#b")) == "https://doi.org/10.1/a%23b"


def test_every_field_of_an_answer_stays_text():
    turn = hostile_turn()
    pages = [reply(turn), render("question", turn=turn)]
    pages.append(render("sources", turn=turn, marks={}, access=Access()))
    for page in pages:
        assert not re.search(r"<(img|form|input|a|b style)\b", page)
        assert ATTACK in unescape(page)


def test_downloaded_markdown_holds_no_image_link_or_html():
    shown = (
        MarkdownIt().enable("table").render(conversation_files([hostile_turn()])["conversation.md"])
    )
    assert not re.search(r"<(img|form|input|a|b style)\b", shown)
    assert "<table>" in shown and ATTACK in unescape(shown)


def test_a_reply_shows_how_it_was_read_its_lists_and_its_chart():
    page = reply(
        turn_of(
            blocks=(
                Line(("First:", claim(PAPER, "Long")), "numbered"),
                Line(("Second, see [1].",), "numbered"),
                Chart("Share by year", (Bar("2023", 10, 100), Bar("2024", 40, 200))),
                Chart("Nothing", ()),
            ),
            sources=[PAPER],
            understood="Why QuillNet?",
            filters=Filters(venues=("ICML",)),
            notices=["The reply was cut short."],
        )
    )
    assert (page.count("<ol>"), page.count("<li>"), page.count('class="cite"')) == (1, 2, 1)
    assert re.findall(r"width: ([\d.]+)%", page) == ["50.0", "100.0"]
    for words in ("Understood as: Why QuillNet?", "Filters: ICML", "40 of 200", "cut short"):
        assert words in page


def test_the_typical_papers_of_a_theme_are_linked():
    themes = turn_of(kind="themes", blocks=(Line(("QuillNet [1]; Top [9]",)),), sources=[PAPER])
    assert reply(themes).count('class="cite"') == 1
    assert "; Top [9]" in reply(themes)


def test_a_silent_abstract_is_named_and_linked():
    page = reply(turn_of(status="not_stated", blocks=(Line(("[1] is silent.",)),), sources=[PAPER]))
    assert "Not stated in the abstract" in page and 'class="cite"' in page


def test_an_unsupported_sentence_is_flagged_and_cites_nothing():
    doubtful = claim(PAPER, "Long", verdict="contradicted")
    page = reply(turn_of(blocks=(Line((doubtful,)),), related=[PAPER]))
    assert "contradicted</span>" in page and 'class="cite"' not in page
