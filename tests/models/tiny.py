"""Tiny models with seeded random weights, for trying architectures and folders with no download."""

import json
import zlib
from pathlib import Path

import numpy as np

WORDS = "[CLS] [PAD] [SEP] [UNK] the cache saves memory model reads long prompts quickly".split()  # noqa: SIM905
QUERY = "the cache saves memory"
TEXTS = ["the model reads long prompts", "memory", "long prompts quickly the model reads " * 7]


def reference():
    return json.loads(Path(__file__).with_name("reference.json").read_text(encoding="utf-8"))


def weights(shapes):
    def tensor(name, shape):
        values = np.random.RandomState(zlib.crc32(name.encode())).normal(0, 0.3, shape)
        return (values + name.lower().replace("_", "").endswith("norm.weight")).astype(np.float32)

    return {name: tensor(name, shape) for name, shape in shapes.items()}


def token_ids(text):
    return [WORDS.index(word) for word in text.split()]


def write_model(folder, architecture="bert", files=None):
    """A folder as `save_pretrained` leaves it, plus the given JSON files."""
    from safetensors.numpy import save_file

    recorded = reference()["tiny"][architecture]
    cls, sep = ({"SpecialToken": {"id": token, "type_id": 0}} for token in ("[CLS]", "[SEP]"))
    first, second = ({"Sequence": {"id": name, "type_id": 0}} for name in "AB")
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {
            "type": "TemplateProcessing",
            "single": [cls, first, sep],
            "pair": [cls, first, sep, second, sep],
            "special_tokens": {
                token: {"id": token, "ids": token_ids(token), "tokens": [token]}
                for token in ("[CLS]", "[SEP]")
            },
        },
        "model": {
            "type": "WordLevel",
            "vocab": {word: number for number, word in enumerate(WORDS)},
            "unk_token": "[UNK]",
        },
    }
    contents = {"config.json": recorded["config"], "tokenizer.json": tokenizer, **(files or {})}
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    save_file(weights(recorded["shapes"]), folder / "model.safetensors")
    return str(folder)
