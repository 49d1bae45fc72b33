import numpy as np
import pytest

from rag.answering.topic_labels import label_groups
from rag.answering.topic_map import positions
from rag.answering.topics import find_topics, layout
from rag.collection import store_of
from rag.errors import InputError
from rag.library.store import Store
from rag.paper import Filters, Paper
from rag.settings import Settings
from tests.answering.themed_papers import themed_papers

SUBJECTS = [("federated learning", 5), ("protein folding", 4), ("speech recognition", 3)]


def store_with(folder, papers):
    store = Store(folder, Settings.load())
    store.add(*papers)
    return store


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return store_with(tmp_path_factory.mktemp("themes"), themed_papers())


def summary(topics):
    return [(topic.label, topic.size) for topic in topics]


def test_topics_are_named_by_their_subject_largest_first(store):
    topics = find_topics(store, count=3)
    assert summary(topics) == SUBJECTS
    for topic in topics:
        assert [paper.id for paper in topic.typical] == list(topic.paper_ids[:3])
        assert all(topic.label in paper.abstract for paper in store.get(topic.paper_ids))


def test_the_order_of_import_does_not_matter(store, tmp_path):
    backwards = store_with(tmp_path / "backwards", themed_papers()[::-1])
    assert find_topics(backwards) == find_topics(store)


def test_filters_apply_before_clustering(store):
    assert summary(find_topics(store, Filters(phrases=("protein",)), 1)) == [SUBJECTS[1]]
    assert find_topics(store, Filters(first_year=2030)) == []


def test_topics_are_kept_until_the_library_changes(tmp_path):
    store = store_with(tmp_path / "growing", themed_papers()[:9])
    first = find_topics(store, count=2)
    assert find_topics(store, count=2)[0] is first[0]
    store.add(*themed_papers()[9:])
    assert sum(topic.size for topic in find_topics(store, count=2)) == 12


@pytest.mark.parametrize("size", [0, 1, 2, 3])
def test_a_tiny_library_has_topics_and_a_map(tmp_path, size):
    store = store_with(tmp_path / "tiny", themed_papers()[::5][:size])
    for topics in (find_topics(store), find_topics(store, count=50)):
        assert sum(topic.size for topic in topics) == size
        assert all(any(name in topic.label for name, _ in SUBJECTS) for topic in topics)
    places = layout(store)
    assert len(set(places.values())) == size
    assert all(0 <= value <= 1 for place in places.values() for value in place)


def test_a_count_below_one_is_refused(store):
    with pytest.raises(InputError, match="1 or more"):
        find_topics(store, count=0)


def test_every_starter_paper_is_in_one_topic_with_a_label_of_its_own_words(starter):
    store = store_of(starter)
    topics = find_topics(store)
    assert sorted(i for topic in topics for i in topic.paper_ids) == sorted(store.select())
    assert len({topic.label for topic in topics}) == len(topics) > 4
    for topic in topics:
        text = " ".join(f"{p.title} {p.abstract}" for p in store.get(topic.paper_ids)).lower()
        assert all(phrase in text for phrase in topic.label.lower().split(" and "))


@pytest.mark.parametrize(
    ("abstracts", "label"),
    [
        (
            [
                "We propose a novel method for large language models (LLMs).",
                "Large Language Models forget. Our novel method helps LLMs.",
                "A large language model is costly, and we prune LLMs.",
            ],
            "large language models",
        ),
        (
            ["We scale Gaussian processes.", "Gaussian processes are exact."] * 2,
            "Gaussian processes",
        ),
        (
            ["本文研究联邦学习的通信开销。", "联邦学习在医院很有用。", "我们为联邦学习设计算法。"],
            "联邦学习",
        ),
        (["We study Graph Neural Networks (GNNs) here."] * 3, "graph neural networks"),
        (["$x$", "1 + 1"], "Sums"),
    ],
)
def test_a_label_is_a_whole_phrase_as_people_write_it(store, abstracts, label):
    papers = [Paper(title="Sums", abstract=abstract) for abstract in abstracts]
    centre = store.embedder.embed_documents(abstracts).mean(axis=0, keepdims=True)
    assert label_groups([papers], centre, store.embedder.embed_queries) == [label]


@pytest.mark.parametrize(
    "abstract", ["Deep networks memorise noise.", "They confidently memorise label noise."]
)
def test_a_label_is_never_a_clause(store, abstract):
    papers = [Paper(abstract=f"{abstract} This is a study of tides.")]
    centre = store.embedder.embed_documents([abstract])
    assert "memorise" not in label_groups([papers], centre, store.embedder.embed_queries)[0]


@pytest.mark.parametrize("alike", [False, True])
def test_topics_are_islands_that_never_overlap(alike):
    random = np.random.default_rng(0)
    groups = [
        (random.normal(size=16) * (not alike) + random.normal(size=(size, 16))).astype(np.float32)
        for size in random.integers(1, 2000, 24)
    ]
    islands = positions(groups)
    assert [len(island) for island in islands] == [len(group) for group in groups]
    centres = [(island.min(axis=0) + island.max(axis=0)) / 2 for island in islands]
    radii = [np.linalg.norm(i - c, axis=1).max() for i, c in zip(islands, centres, strict=True)]
    for one in range(len(islands)):
        for other in range(one):
            assert np.linalg.norm(centres[one] - centres[other]) > radii[one] + radii[other]
