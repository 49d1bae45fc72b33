"""The graphs written here against outputs recorded from transformers."""

import numpy as np
import pytest

from rag.models.building import build
from rag.models.cache import cached_folder
from rag.models.card import Card
from rag.models.embedder import load_embedder
from rag.models.entailment import load_entailment
from rag.models.reader import load_reader
from rag.models.reranker import load_reranker
from rag.settings import DEFAULT_EMBEDDER, Settings
from tests.models import tiny

REFERENCE = tiny.reference()
PASSAGES, QUESTION = REFERENCE["passages"], REFERENCE["question"]


@pytest.fixture
def settings():
    return Settings.load()


@pytest.mark.parametrize("name", REFERENCE["vectors"])
def test_embedders_match_with_their_own_window_and_prefix(settings, name):
    vectors = load_embedder(name, settings).embed_documents(PASSAGES)
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert (vectors * REFERENCE["vectors"][name]).sum(axis=1).min() > 0.99


def test_a_published_onnx_graph_is_run_as_it_is(settings):
    vectors = load_embedder("Xenova/all-MiniLM-L6-v2", settings).embed_documents(PASSAGES[:2])
    assert vectors == pytest.approx(np.array(REFERENCE["vectors"][DEFAULT_EMBEDDER][:2]), abs=1e-3)


def test_the_reranker_matches(settings):
    scores = load_reranker(settings).score(QUESTION, PASSAGES)
    assert scores == pytest.approx(REFERENCE["scores"], abs=0.2)


def test_entailment_matches(settings):
    pairs = [(passage, claim) for passage in PASSAGES for claim in REFERENCE["hypotheses"]]
    probabilities = load_entailment(settings).probabilities(pairs)
    errors = np.abs(probabilities - REFERENCE["entailment"])
    assert errors.mean() < 0.03 and errors.max() < 0.15  # int8 moves the undecided pairs most


def test_the_reader_matches_and_knows_when_nothing_answers(settings):
    found, absent = load_reader(settings).read([(QUESTION, passage) for passage in PASSAGES[:2]])
    assert PASSAGES[0][found.start : found.end] == "2.4×"
    assert found.score - found.null_score == pytest.approx(REFERENCE["answer_margins"][0], abs=1)
    assert absent.score < absent.null_score


def test_the_default_models_run_in_int8(settings):
    names = {
        "embedder": DEFAULT_EMBEDDER,
        "reranker": settings.reranker,
        "entailment": settings.entailment,
        "reader": settings.reader,
    }
    load_embedder(DEFAULT_EMBEDDER, settings)
    for load in (load_reranker, load_entailment, load_reader):
        load(settings)
    cards = [Card.read(cached_folder(name, task, settings)) for task, name in names.items()]
    assert [card.precision for card in cards] == ["int8"] * 4


@pytest.mark.parametrize("architecture", REFERENCE["tiny"])
def test_each_architecture_is_exact_when_int8_is_turned_down(architecture, tmp_path, monkeypatch):
    monkeypatch.setattr(build, "MAX_LOGIT_ERROR", 0)
    folder = tiny.write_model(tmp_path / "model", architecture)
    settings = Settings(models=tmp_path / "cache", reranker=folder)
    scores = load_reranker(settings).score(tiny.QUERY, tiny.TEXTS)
    assert scores == pytest.approx(REFERENCE["tiny"][architecture]["scores"], abs=2e-3)
    assert Card.read(cached_folder(folder, "reranker", settings)).precision == "fp32"


@pytest.mark.parametrize(
    ("config", "pooling"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, "cls"),
        ({"pooling_mode_mean_tokens": True, "include_prompt": True}, "mean"),
        ({"pooling_mode": "max"}, "max"),
    ],
)
def test_pooling_comes_from_the_models_files(config, pooling, tmp_path):
    folder = tiny.write_model(tmp_path / "model", files={"1_Pooling/config.json": config})
    [vector] = load_embedder(folder, Settings(models=tmp_path / "c")).embed_queries([tiny.QUERY])
    expected = np.array(REFERENCE["tiny"]["bert"][pooling])
    assert vector == pytest.approx(expected / np.linalg.norm(expected), abs=0.02)
