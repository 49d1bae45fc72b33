from dataclasses import replace
from pathlib import Path

import pytest

from rag.errors import InputError, ModelError
from rag.library.embedding import passages
from rag.paper import Paper
from rag.text.sentences import sentences
from rag.text.terms import terms
from tests.library.samples import BREAD, OWLS, TIDES, nearest, titles, write
from tests.llm_server import dead_url

REWORDED = replace(OWLS, abstract=OWLS.abstract.replace("twelve valleys", "nine glaciers"))


def counts(report):
    return {name: count for name, count in report.to_dict().items() if count}


def test_adding_again_after_a_restart_embeds_nothing(open_store):
    file = write("papers.jsonl", OWLS, BREAD)
    assert counts(open_store().add(file)) == {"added": 2, "embedded": 2}
    store = open_store()
    revision = store.revision()
    assert counts(store.add(file)) == {"unchanged": 2}
    assert store.revision() == revision
    assert [replace(paper, id="") for paper in store] == [OWLS, BREAD]


def test_an_edit_keeps_the_id_and_reaches_every_index(store):
    store.add(write("papers.jsonl", OWLS, BREAD))
    ids = store.select()
    edited = replace(OWLS, abstract="Telescopes reveal distant galaxies and quasars.")
    report = store.add(write("papers.jsonl", edited, BREAD))
    assert counts(report) == {"updated": 1, "unchanged": 1, "embedded": 1}
    assert store.select() == ids
    assert store.frequency(terms("valleys quasars")) == {"valley": 0, "quasar": 1}
    assert nearest(store, "astronomy of galaxies") == [OWLS.title]


@pytest.mark.parametrize("change", [{"year": 2022}, {"authors": ("Di Other",)}, {"venue": "AAAI"}])
def test_corrected_details_replace_the_old_without_embedding(store, change):
    store.add(write("papers.jsonl", OWLS))
    assert counts(store.add(write("papers.jsonl", replace(OWLS, **change)))) == {"updated": 1}
    assert [replace(paper, id="") for paper in store] == [replace(OWLS, **change)]


def test_an_edited_untitled_abstract_is_still_one_paper(store):
    store.add(write("list.jsonl", Paper(abstract=OWLS.abstract)))
    store.add(write("list.jsonl", Paper(abstract=REWORDED.abstract)))
    assert [paper.abstract for paper in store] == [REWORDED.abstract]


def test_two_wordings_of_one_paper_do_not_take_turns(store):
    first, second = write("first.jsonl", OWLS), write("second.jsonl", REWORDED)
    store.add(first)
    assert counts(store.add(second)) == {"updated": 1, "embedded": 1}
    for file in (first, second, first, write("copy.jsonl", OWLS)):
        assert counts(store.add(file)) == {"unchanged": 1}
    assert [paper.abstract for paper in store] == [REWORDED.abstract]


def test_two_wordings_in_one_file_merge_once(store):
    file = write("papers.jsonl", OWLS, REWORDED)
    assert counts(store.add(file)) == {"added": 1, "merged": 1, "embedded": 1}
    assert counts(store.add(file)) == {"unchanged": 2}


def test_an_edit_can_be_taken_back(store):
    store.add(write("other.jsonl", OWLS))
    for paper in (OWLS, REWORDED, OWLS):
        store.add(write("papers.jsonl", paper))
        assert [stored.abstract for stored in store] == [paper.abstract]


def test_a_titled_record_upgrades_an_untitled_abstract(store):
    untitled = write("list.jsonl", Paper(abstract=OWLS.abstract, venue="NeurIPS", year=2023))
    store.add(untitled)
    [before] = store
    assert before.title_derived
    assert counts(store.add(write("full.jsonl", OWLS))) == {"updated": 1, "embedded": 1}
    store.add(untitled)
    assert list(store) == [replace(OWLS, id=before.id)]


def test_a_stored_paper_can_be_edited_in_python(store):
    store.add(write("papers.jsonl", OWLS))
    edited = replace(next(iter(store)), title="Owls, Counted", year=2020)
    store.add(edited)
    assert list(store) == [edited]


def test_papers_handed_over_one_by_one_are_not_taken_for_edits(store):
    store.add(OWLS)
    store.add(replace(OWLS, venue="ICML"))
    store.add(Paper(title=OWLS.title, abstract=BREAD.abstract))
    assert len(store) == 3


def test_given_ids_are_kept_when_free_and_resolve_after_a_merge(store):
    store.add(write("a.jsonl", replace(OWLS, id="1"), replace(OWLS, id="2")))
    store.add(write("b.jsonl", replace(BREAD, id="1")))
    assert [paper.id for paper in store.get(["2", "nothing", "1"])] == ["1", "1"]
    assert titles(store) == [OWLS.title, BREAD.title]


def test_a_stock_notice_does_not_make_papers_one(store):
    notices = [Paper(title=f"Study {n}", abstract="Write to us to fix a name.") for n in range(12)]
    store.add(write("a.jsonl", *notices[:10]), write("b.jsonl", *notices[10:]))
    assert len(store) == 12


def test_a_long_abstract_under_a_new_title_is_one_paper_unless_many_share_it(store):
    long = f"{OWLS.abstract} {BREAD.abstract} {TIDES.abstract}"
    first, second, third = (Paper(title=name, abstract=long) for name in ("One", "Two", "Three"))
    store.add(write("a.jsonl", first), write("b.jsonl", second))
    assert len(store) == 1
    store.remove("a.jsonl", "b.jsonl")
    store.add(write("a.jsonl", first, second), write("b.jsonl", third))
    assert len(store) == 3


@pytest.mark.parametrize(
    "change",
    [{"authors": "A. Author"}, {"year": 10**30}, {"abstract": None}, {"url": "\ud800"}, {"id": 7}],
)
def test_a_malformed_paper_is_skipped_with_a_reason(store, change):
    [skipped] = store.add(replace(OWLS, **change)).skipped
    assert (skipped.place, len(store)) == ("paper 1", 0)


def test_a_missing_file_is_refused_before_anything_is_added(store):
    with pytest.raises(InputError, match=r"missing\.bib"):
        store.add(write("papers.jsonl", OWLS), "missing.bib")
    assert len(store) == 0


def test_a_bad_file_is_an_error_alone_and_skipped_among_others(store):
    write("folder/good.jsonl", OWLS)
    Path("folder/bad.csv").write_text("")
    with pytest.raises(InputError, match=r"bad\.csv"):
        store.add("folder/bad.csv")
    report = store.add("folder", Paper(abstract=" "))
    assert report.added == 1
    assert [Path(entry.place).name for entry in report.skipped] == ["bad.csv", "paper 1"]


def test_papers_are_searchable_by_keyword_before_any_model_loads(open_store):
    with dead_url() as url, pytest.raises(ModelError):
        open_store(embedder="misspelt", embedder_url=url).add(OWLS, BREAD)
    store = open_store()
    assert titles(store, store.keyword_search(terms("owl"), 5)) == [OWLS.title]
    assert store.pending() == 2
    assert "rag add" in store.problems()[0]
    assert counts(store.add()) == {"embedded": 2}
    assert store.problems() == []


def test_progress_goes_through_the_stages_and_ends_complete(store):
    calls = []
    store.add(OWLS, BREAD, progress=lambda *call: calls.append(call))
    last = {stage: (done, total) for stage, done, total in calls}
    assert last == {"reading": (2, 0), "embedding": (2, 2), "indexing": (2, 2)}


def test_every_sentence_is_embedded_behind_the_title_within_the_window(store):
    count = store.embedder.count_tokens
    texts = passages(OWLS, count, 40)
    assert len(texts) > 1
    assert all(text.startswith(OWLS.title) and count(text) <= 40 for text in texts)
    assert all(any(part in text for text in texts) for part in sentences(OWLS.abstract))


def test_a_derived_label_is_not_embedded_and_a_huge_title_is_not_cut(store):
    count = store.embedder.count_tokens
    assert passages(replace(BREAD, title_derived=True), count, 200) == [BREAD.abstract]
    texts = passages(replace(BREAD, title="word " * 90 + "end"), count, 40)
    assert max(map(count, texts)) <= 40
    assert " ".join(texts).count("word") == 90


def test_the_end_of_a_long_abstract_is_found(store):
    filler = " ".join(f"Clause {n} of the tax code concerns bookkeeping." for n in range(23))
    ending = "Finally, volcanoes erupt with lava, magma and ash. " * 8
    store.add(Paper(title="Notes", abstract=f"{filler} {ending}"), BREAD, TIDES)
    assert nearest(store, "volcanic eruption") == ["Notes"]


def test_removing_a_file_keeps_what_other_files_gave(store):
    store.add(write("a.jsonl", OWLS, BREAD), write("deep/b.jsonl", BREAD, TIDES))
    Path("a.jsonl").unlink()
    assert [paper.title for paper in store.remove("a.jsonl")] == [OWLS.title]
    assert store.keyword_search(terms("owls"), 5) == {}
    assert sorted(nearest(store, "owls", 5)) == [TIDES.title, BREAD.title]
    assert "Ada Áuthor" not in store.tally("author")
    assert len(store.remove("b.jsonl")) == 2
    assert nearest(store, "owls") == []
    assert store.add("deep").added == 2


def test_removing_by_title_or_id_is_all_or_nothing(store):
    store.add(OWLS, replace(OWLS, venue="ICML"), BREAD, TIDES)
    ids = store.select()
    with pytest.raises(InputError, match="Nothing was removed"):
        store.remove(BREAD.title, "no such paper")
    with pytest.raises(InputError, match=ids[1]):
        store.remove(OWLS.title)
    store.remove(BREAD.title.upper(), ids[0])
    assert store.select() == [ids[1], ids[3]]


@pytest.mark.parametrize(
    ("before", "after"),
    [({"id": "1", "title": OWLS.title}, {"id": "1", "title": BREAD.title})]
    + [(same, same) for same in ({"id": "1"}, {"title": "Editorial"})],
)
@pytest.mark.parametrize(("abstract", "papers"), [(BREAD.abstract, 2), (REWORDED.abstract, 1)])
def test_a_reused_id_or_stock_title_is_an_edit_only_of_a_like_paper(
    open_store, synthetic, before, after, abstract, papers
):
    store = open_store(settings=synthetic)
    store.add(write("papers.jsonl", Paper(abstract=OWLS.abstract, **before)))
    store.add(write("papers.jsonl", Paper(abstract=abstract, **after)))
    assert [paper.abstract for paper in store] == [OWLS.abstract, abstract][-papers:]
