import pytest

import rag
from rag.answer import Chart, Table
from rag.answering.handlers import listing
from tests.conference import PAPERS

CACHEFOLD, STREAMTRIM, TIDEPOOL, *FEDERATED, LAUNDRY, _ = (paper.title for paper in PAPERS)


@pytest.fixture
def ask(conference):
    return lambda question, *history, **options: rag.ask(
        question, history=history, library=conference, **options
    )


def titles(answer):
    return [paper.title for paper in answer.sources]


@pytest.mark.parametrize(
    ("question", "count"),
    [
        ("How many papers are there?", 8),
        ("how many ICML papers do you have", 4),
        ("How many papers were published at ICML 2024?", 3),
        ("number of neurips'23 papers", 2),
        ("How many papers at ICML and NeurIPS in 2023?", 3),
        ("How many papers since 2023?", 6),
        ("How many papers before 2023?", 2),
        ("How many papers between 2022 and 2023?", 5),
        ("How many papers are by Author Alpha?", 3),
        ("How many papers did Author Gamma publish?", 2),
        ("How many papers by Author Omega?", 0),
        ("How many papers at CVPR?", 0),
        ("How many papers are not from NeurIPS?", 4),
        ("How many ICML papers were not published in 2024?", 1),
        ('How many papers mention "key-value cache"?', 2),
        ("2024年有多少篇论文？", 3),
    ],
)
def test_counts_on_metadata_are_exact(ask, question, count):
    answer = ask(question)
    assert (answer.kind, answer.count) == ("count", count)
    assert "estimate" not in answer.text


def test_a_count_on_a_topic_is_an_estimate_with_its_list(ask):
    answer = ask("How many on federated learning at ICML 2024?")
    assert answer.count == 2
    assert set(titles(answer)) == set(FEDERATED[1:])
    assert "estimate" in answer.text
    assert str(answer.filters) == "ICML, 2024"


def test_a_list_has_every_paper_with_a_sentence_each(ask):
    answer = ask("Which papers deal with federated learning?")
    assert set(titles(answer)) == set(FEDERATED)
    assert (answer.count, len(answer.claims)) == (3, 3)


def test_a_cut_list_says_so_and_keeps_the_rest(ask, monkeypatch):
    monkeypatch.setattr(listing, "LONGEST_LIST", 2)
    answer = ask("List the papers on federated learning")
    assert "cut at 2 of 3" in answer.text
    assert {paper.title for paper in answer.sources + answer.related} == set(FEDERATED)


def test_a_trend_is_a_share_of_each_year(ask):
    answer = ask("Is federated learning growing?")
    [chart] = [block for block in answer.blocks if isinstance(block, Chart)]
    assert [(b.label, b.count, b.total) for b in chart.bars] == [
        ("2022", 0, 2),
        ("2023", 1, 3),
        ("2024", 2, 3),
    ]
    assert "chance could explain" in answer.text


def test_authors_are_ranked_within_the_topic(ask):
    text = ask("Who publishes most on federated learning?").text
    assert "Author Alpha: 2 papers" in text
    assert "Gamma" not in text


@pytest.mark.parametrize(
    "question",
    [
        "Compare CacheFold and Tidepool",
        "cachefold vs tidepool",
        "Compare CacheFold with the coral photograph dataset",
    ],
)
def test_a_comparison_has_a_row_for_each_paper(ask, question):
    answer = ask(question)
    assert titles(answer) == [CACHEFOLD, TIDEPOOL]
    table = answer.blocks[-1]
    assert isinstance(table, Table)
    assert table.header == ("Paper", "Problem", "Method", "Results")
    assert [cell.citations for cell in table.rows[1][1:]] == [[2], [2], [2]]
    assert "63%" in table.rows[0][3].text


def test_a_comparison_says_which_side_is_missing(ask):
    answer = ask("Compare CacheFold and KeyShear")
    assert titles(answer) == [CACHEFOLD]
    assert "no paper on “KeyShear”" in answer.text


def test_a_cell_that_the_abstract_lacks_is_not_stated(conference):
    bare = rag.Paper(id="bare", title="Bare", abstract="We propose a way to sort socks.")
    assert rag.compare([bare], library=conference).blocks[0].rows[0][3] == "not stated"


@pytest.mark.parametrize(
    ("history", "question", "cited"),
    [
        (["What is Tidepool?"], "How many species does it cover?", [TIDEPOOL]),
        (["What is CacheFold?"], "and on which benchmark?", [CACHEFOLD]),
        (["What is CacheFold?", "thanks"], "How many GPUs did they use?", [CACHEFOLD]),
        (["What is CacheFold?"], "How does it compare with Tidepool?", [CACHEFOLD, TIDEPOOL]),
        (["How much memory does CacheFold save?"], "and StreamTrim?", [STREAMTRIM]),
        (["Compare CacheFold and Tidepool", "more on [2]"], "and the first one?", [CACHEFOLD]),
        (["Compare CacheFold and Tidepool"], "What results do they report?", [CACHEFOLD, TIDEPOOL]),
        (["Compare CacheFold and Tidepool"], "more on [2]", [TIDEPOOL]),
        (["Compare CacheFold and Tidepool", "more on [1]"], "and the second one?", [TIDEPOOL]),
    ],
)
def test_a_follow_up_finds_its_paper_and_shows_how(ask, history, question, cited):
    answer = ask(question, *history)
    assert (answer.status, titles(answer)) == ("answered", cited)
    assert cited[0].split(":")[0] in answer.understood


@pytest.mark.parametrize(
    "question",
    ["How much does StreamTrim save, and how does it work?", "How many shirts can a robot fold?"],
)
def test_a_change_of_topic_is_left_as_it_is(ask, question):
    answer = ask(question, "What is Tidepool?")
    assert answer.understood == ""
    assert answer.text == ask(question).text


def test_a_count_carries_over_to_another_year(ask):
    assert ask("and in 2023?", "How many papers on federated learning in 2024?").count == 1


@pytest.mark.parametrize(
    ("history", "question", "count"),
    [
        ("How many papers at ICML 2024?", "How many of these use federated learning?", 2),
        ('How many papers mention "key-value cache"?', "and in 2024?", 1),
        ('How many papers mention "key-value cache"?', "what about federated learning?", 3),
        ("Which papers deal with federated learning?", "Which of these use an auction?", 1),
    ],
)
def test_a_count_or_list_can_be_narrowed_or_varied(ask, history, question, count):
    assert ask(question, history).count == count


@pytest.mark.parametrize(
    "question",
    [
        "Who are the authors of StreamTrim?",
        "Explain how StreamTrim works",
        "Is there a saving from StreamTrim?",
    ],
)
def test_a_named_paper_wins_over_the_previous_one(ask, question):
    assert titles(ask(question, "What is Tidepool?")) == [STREAMTRIM]


def test_a_follow_up_stays_within_the_papers_given(ask, conference):
    first = ask("What is CacheFold?")
    assert CACHEFOLD not in titles(ask("How much memory does it save?", first, papers=[STREAMTRIM]))


def test_papers_from_no_library_keep_their_own_quotes(conference):
    papers = [rag.Paper(abstract=f"We propose a way to sort {what}.") for what in ("socks", "mail")]
    answer = rag.compare(papers, library=conference)
    assert [claim.citations for claim in answer.claims] == [[1], [2]]


def test_a_number_that_no_answer_cited_is_an_error(ask):
    with pytest.raises(rag.InputError, match=r"\[7\]"):
        ask("more on [7]", "What is Tidepool?")


def test_a_year_in_a_name_is_no_filter(ask):
    answer = ask("Which papers use ImageNet 2012?")
    assert (titles(answer), bool(answer.filters)) == ([TIDEPOOL], False)


def test_filters_from_arguments_apply_before_ranking(ask):
    question = "By how much is cache memory cut?"
    assert titles(ask(question, venue="neurips")) == [STREAMTRIM]
    assert titles(ask(question, year=(2024, None))) == [CACHEFOLD]
    assert titles(ask(question, papers=[STREAMTRIM])) == [STREAMTRIM]
    assert ask(question, author="Nobody").status == "not_found"


def test_a_described_paper_is_found(ask):
    answer = ask("Is there a paper that teaches a machine to tidy clothes?")
    assert (answer.kind, titles(answer)[0]) == ("find", LAUNDRY)


def test_a_pasted_idea_gets_its_nearest_papers(ask):
    answer = ask("Has this been done? We shrink the attention cache by dropping unused keys.")
    assert (answer.kind, titles(answer)[0]) == ("similar", CACHEFOLD)


def test_papers_like_one_leave_that_one_out(ask):
    cited = titles(ask("papers like [1]", "What is CacheFold?"))
    assert cited[0] == STREAMTRIM
    assert CACHEFOLD not in cited


def test_authorship_comes_from_the_record(ask):
    assert "Author Alpha, Author Beta" in ask("Who wrote CacheFold?").text


def test_themes_cover_the_library(ask):
    answer = ask("What are the main themes?")
    assert (answer.kind, answer.count) == ("themes", 8)
    assert f"{answer.sources[0].title} [1]" in answer.text


def test_related_work_is_drafted_in_the_conversation(ask):
    answer = ask("Draft a related work section on federated learning")
    assert set(titles(answer)) == set(FEDERATED)
    assert all(claim.evidence for claim in answer.claims)
