"""Reads a published model's config and weights under BERT's names, and how to feed it."""

import re
from dataclasses import replace
from typing import Any

import ml_dtypes  # noqa: F401  teaches numpy bfloat16, in which some weights are stored
import numpy as np
from safetensors.numpy import load_file

from rag.models.building.bert import first_position
from rag.models.building.source import Source
from rag.models.card import Card, Task
from rag.models.network import Floats
from rag.models.prefixes import known_prefixes

WEIGHTS_FILE = "model.safetensors"
MAX_TOKENS = 512  # longer windows cost memory quadratically, and abstracts hardly need them
MULTILINGUAL_VOCABULARY = 100_000

_CONFIG_NAMES = {
    "dim": "hidden_size",
    "n_heads": "num_attention_heads",
    "n_layers": "num_hidden_layers",
    "activation": "hidden_act",
}
_WEIGHT_NAMES = {
    r"^(bert|roberta|distilbert|mpnet|deberta)\.": "",
    r"^transformer\.": "encoder.",
    r"\.(attn\.q|q_lin)\.": ".self.query.",
    r"\.(attn\.k|k_lin)\.": ".self.key.",
    r"\.(attn\.v|v_lin)\.": ".self.value.",
    r"\.(attn\.o|out_lin)\.": ".output.dense.",
    r"\.(attention\.LayerNorm|sa_layer_norm)\.": ".attention.output.LayerNorm.",
    r"\.ffn\.lin1\.": ".intermediate.dense.",
    r"\.ffn\.lin2\.": ".output.dense.",
    r"\.output_layer_norm\.": ".output.LayerNorm.",
    r"^(classifier\.dense|pre_classifier)\.": "pooler.dense.",
    r"^classifier\.out_proj\.": "classifier.",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
}
_POOLINGS = {"cls_token": "cls", "mean_tokens": "mean", "mean_sqrt_len_tokens": "mean"}
_POOLINGS |= {"max_tokens": "max", "lasttoken": "lasttoken"}


def read_config(source: Source) -> dict[str, Any]:
    return {_CONFIG_NAMES.get(key, key): item for key, item in source.json("config.json").items()}


def read_weights(source: Source) -> dict[str, Floats]:
    weights = {}
    # In reverse order, so that a classifier's own pooler replaces the encoder's unused one.
    for name, tensor in sorted(load_file(source.path(WEIGHTS_FILE)).items(), reverse=True):
        for pattern, replacement in _WEIGHT_NAMES.items():
            name = re.sub(pattern, replacement, name)
        weights[name] = tensor.astype(np.float32, copy=False)
    return weights


def read_card(source: Source, config: dict[str, Any], task: Task) -> Card:
    sentence_config = source.json("sentence_bert_config.json")
    limits = (
        MAX_TOKENS,
        config.get("max_position_embeddings", MAX_TOKENS + 2) - first_position(config),
        sentence_config.get("max_seq_length")
        or source.json("tokenizer_config.json").get("model_max_length", MAX_TOKENS),
    )
    labels = sorted(config.get("id2label", {}).items(), key=lambda item: int(item[0]))
    card = Card(
        name=source.name,
        revision=source.revision,
        max_tokens=int(min(limits)),
        lower_case=bool(sentence_config.get("do_lower_case")),
        pooling="none" if task == "reader" else "cls",
        multilingual=config.get("vocab_size", 0) >= MULTILINGUAL_VOCABULARY,
        labels=tuple(label.lower() for _, label in labels),
    )
    if task != "embedder":
        return card
    names = f"{source.name} {config.get('_name_or_path', '')}"
    query, document = known_prefixes(names)
    prompts = source.json("config_sentence_transformers.json").get("prompts") or {}
    return replace(
        card,
        pooling=_pooling(source, names),
        query_prefix=prompts.get("query") or query,
        document_prefix=prompts.get("document") or prompts.get("passage") or document,
    )


def _pooling(source: Source, names: str) -> str:
    modules = {item["type"].split(".")[-1]: item["path"] for item in source.json("modules.json")}
    if extra := modules.keys() - {"Transformer", "Pooling", "Normalize"}:
        raise ValueError(f"it has a {min(extra)} module")
    config = source.json(f"{modules.get('Pooling', '1_Pooling')}/config.json")
    if not config:  # ONNX copies often leave this file out
        return "cls" if re.search(r"\b(bge|arctic|mxbai|specter)", names.lower()) else "mean"
    flags = [key.removeprefix("pooling_mode_") for key, on in config.items() if on is True]
    modes = config.get("pooling_mode") or [flag for flag in flags if flag != "include_prompt"]
    mode = modes if isinstance(modes, str) else "+".join(modes)
    if (pooling := _POOLINGS.get(mode, mode)) not in _POOLINGS.values():
        raise ValueError(f"it pools by {mode}")
    return pooling
