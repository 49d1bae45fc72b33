from dataclasses import replace

import pytest

from rag.library.duplicates import Relation, combine, match_keys, same_paper
from rag.library.venues import same_venue
from tests.library.samples import BREAD, OWLS

STORED = replace(OWLS, id="stored", doi="10.1000/owls")
LONG_VENUE = "Advances in Neural Information Processing Systems 36"


def is_duplicate(new, relation=Relation.STRANGER, stored=STORED):
    shared = set(match_keys(stored)) & set(match_keys(new))
    return bool(shared) and same_paper(stored, new, relation)


@pytest.mark.parametrize(
    "change",
    [
        {
            "title": "Another Name",
            "abstract": "Other words.",
            "doi": "https://doi.org/10.1000/OWLS",
        },
        {"title": "COUNTING OWLS BY THEIR CALLS.", "venue": LONG_VENUE},
        {"title": "HootNet", "title_derived": True, "authors": ()},
        {"title": "Listening to Forests"},
        {"title": f"HootNet: {OWLS.title}", "authors": ()},
        {"authors": ("Author, A.", "Writer B"), "abstract": "A wholly rewritten summary."},
        {"abstract": OWLS.abstract[:120] + "…", "authors": ()},
        {"venue": "arXiv", "year": 2022, "doi": "10.48550/arXiv.2201.00001"},
    ],
)
def test_one_paper_is_recognised(change):
    assert is_duplicate(replace(OWLS, **change))


@pytest.mark.parametrize(
    "change",
    [
        {"abstract": BREAD.abstract, "authors": ()},
        {"abstract": BREAD.abstract, "authors": ("Ada Somebody", "Di Writer")},
        {"title": "Listening to Forests", "authors": ()},
        {"title": f"{OWLS.title} II", "abstract": BREAD.abstract},
        {"venue": "ICML"},
        {"venue": "NeurIPS Workshop on Birds"},
        {"year": 2024},
        {"doi": "10.1000/other"},
    ],
)
def test_two_papers_stay_two(change):
    assert not is_duplicate(replace(OWLS, **change))


def test_arxiv_versions_are_one_paper():
    stored = replace(STORED, arxiv_id="2201.00001v1")
    assert is_duplicate(replace(BREAD, arxiv_id="2201.00001v3"), stored=stored)
    assert not is_duplicate(replace(OWLS, arxiv_id="2201.00002"), stored=stored)


def test_a_doi_shared_by_a_supplement_does_not_merge_its_abstracts():
    assert not is_duplicate(replace(BREAD, doi=STORED.doi), Relation.SIBLING)


def test_the_published_version_wins_over_a_preprint_in_either_order():
    draft = OWLS.abstract.replace("twelve", "ten")
    preprint = replace(OWLS, venue="arXiv", year=2022, arxiv_id="2201.00001", abstract=draft)
    published = replace(OWLS, doi="10.1000/owls")
    both = replace(published, arxiv_id="2201.00001")
    assert combine(preprint, published, Relation.STRANGER) == both
    assert combine(published, preprint, Relation.STRANGER) == both


def test_a_cut_abstract_never_replaces_the_whole_one():
    cut = replace(OWLS, abstract=OWLS.abstract[:120] + "…", authors=OWLS.authors[:1])
    assert combine(OWLS, cut, Relation.STRANGER) == OWLS
    assert combine(cut, OWLS, Relation.STRANGER) == OWLS


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("NeurIPS", LONG_VENUE, True),
        ("NIPS", "NeurIPS", True),
        (
            "ICLR 2024 poster",
            "The Twelfth International Conference on Learning Representations",
            True,
        ),
        ("J Gambl Stud", "Journal of Gambling Studies", True),
        ("ICLR", "International Conference on Machine Learning", False),
        ("ICML", "ICLR", False),
        ("ACL", "NAACL", False),
        ("IEEE Access", "IEEE Transactions on Robotics", False),
    ],
)
def test_venue_spellings(first, second, same):
    assert same_venue(first, second) == same_venue(second, first) == same
