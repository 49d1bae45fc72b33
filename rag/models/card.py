"""What a prepared model's folder holds."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

Task = Literal["embedder", "reranker", "entailment", "reader"]

ENTAILMENT_LABELS = ("entailment", "neutral", "contradiction")

CARD_FILE = "card.json"
GRAPH_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
WORDS_FILE = "words.npy"  # kept out of the graph, so that only the rows in use are ever read


@dataclass(frozen=True, kw_only=True)
class Card:
    """How to feed a graph and read its output."""

    name: str
    revision: str
    precision: str = "published"  # "int8" or "fp32" for a graph written here
    max_tokens: int
    lower_case: bool = False
    pooling: str = "mean"
    query_prefix: str = ""
    document_prefix: str = ""
    multilingual: bool = False
    dimension: int = 0
    labels: tuple[str, ...] = ()

    @classmethod
    def read(cls, folder: Path) -> "Card":
        fields = json.loads((folder / CARD_FILE).read_text(encoding="utf-8"))
        return cls(**{**fields, "labels": tuple(fields["labels"])})

    def write(self, folder: Path) -> None:
        (folder / CARD_FILE).write_text(json.dumps(asdict(self), indent=2), encoding="utf-8")
