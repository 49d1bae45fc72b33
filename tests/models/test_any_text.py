import numpy as np
import pytest

from rag.models.embedder import load_embedder
from rag.models.entailment import load_entailment
from rag.models.reader import load_reader
from rag.models.reranker import load_reranker
from rag.settings import DEFAULT_EMBEDDER, Settings
from tests.models import tiny

ODD_TEXTS = ["", " \n", "\x00\ud800", "中文 🙂", "[SEP] </s>", "word " * 100_000]


@pytest.fixture
def settings():
    return Settings.load()


def test_odd_and_endless_texts_give_finite_results(settings):
    results = [
        load_embedder(DEFAULT_EMBEDDER, settings).embed_documents(ODD_TEXTS),
        load_reranker(settings).score("", ODD_TEXTS),
        load_entailment(settings).probabilities([(text, text) for text in ODD_TEXTS]),
        [r.null_score for r in load_reader(settings).read([(t, t) for t in ODD_TEXTS])],
    ]
    assert all(len(rows) == len(ODD_TEXTS) and np.isfinite(rows).all() for rows in results)


def test_no_texts_give_no_rows(settings):
    assert load_embedder(DEFAULT_EMBEDDER, settings).embed_queries([]).shape == (0, 384)
    assert load_reranker(settings).score("q", []).shape == (0,)
    assert load_entailment(settings).probabilities([]).shape == (0, 3)
    assert load_reader(settings).read([]) == []


def test_a_vector_does_not_depend_on_its_batch(settings):
    embed = load_embedder(DEFAULT_EMBEDDER, settings).embed_documents
    assert np.array_equal(embed(tiny.TEXTS)[1], embed(tiny.TEXTS[1:2])[0])


def test_the_window_is_exactly_what_the_model_reads(tmp_path):
    files = {
        "sentence_bert_config.json": {"max_seq_length": 12},
        "config_sentence_transformers.json": {"prompts": {"query": "the ", "document": "reads "}},
    }
    folder = tiny.write_model(tmp_path / "model", files=files)
    embedder = load_embedder(folder, Settings(models=tmp_path / "cache"))
    assert embedder.window == 9
    assert embedder.count_tokens("long " * 700) == 700
    short, full, over = embedder.embed_documents(["long " * n for n in (8, 9, 10)])
    assert np.array_equal(full, over) and not np.array_equal(short, full)
    assert not np.array_equal(embedder.embed_queries(["long " * 8])[0], short)


def test_a_special_token_in_a_text_is_only_text(settings):
    assert load_embedder(DEFAULT_EMBEDDER, settings).count_tokens("[SEP]") == 3


def test_the_readers_spans_survive_accents_and_other_scripts(settings):
    text = "İn 中文 🙂 tests, the naïve method was proposed by Zoë Placeholder in 2021."
    [reading] = load_reader(settings).read([("Who proposed the method?", text)])
    assert text[reading.start : reading.end] == "Zoë Placeholder"
    assert len(reading.token_spans) == len(reading.start_logits)
