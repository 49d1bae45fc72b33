"""Records reference.json from transformers, in an environment with sentence-transformers:

python -m tests.models.record_reference
"""

import json
from pathlib import Path

import torch
import transformers
from sentence_transformers import SentenceTransformer
from transformers import (
    AutoConfig,
    AutoModelForQuestionAnswering,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)

from tests.models import tiny

PASSAGES = [
    "Our scheduler reorders requests by length, raising throughput 2.4× on one GPU.",
    "Naïve sampling misses rare galaxies; a reweighted survey of 12,000 fields finds them.",
    # Long enough to reach DeBERTa's logarithmic distances, and to overflow MiniLM's window.
    " ".join(f"Trial {n} gave the drug to {n + 20} patients for {n} weeks." for n in range(2, 27)),
]
QUESTION = "How much does the scheduler raise throughput?"
HYPOTHESES = ["The scheduler lowers throughput.", "The survey finds rare galaxies.", "It rained."]
EMBEDDERS = {
    "sentence-transformers/all-MiniLM-L6-v2": "",
    "intfloat/e5-small-v2": "passage: ",
}
SIZES = {
    "vocab_size": len(tiny.WORDS),
    "hidden_size": 16,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
    "max_position_embeddings": 64,
    "pad_token_id": 1,
    "num_labels": 1,
}
ARCHITECTURES = {
    "bert": {"intermediate_size": 32},
    "xlm-roberta": {"intermediate_size": 32, "type_vocab_size": 1},
    "mpnet": {"intermediate_size": 32},
    "distilbert": {"hidden_dim": 32},
    "deberta-v2": {
        "intermediate_size": 32,
        "pooler_hidden_size": 16,
        "relative_attention": True,
        "position_buckets": 16,
        "position_biased_input": False,
        "pos_att_type": ["p2c", "c2p"],
        "norm_rel_ebd": "layer_norm",
        "share_att_key": True,
    },
}


def rounded(tensor, digits=3):
    return torch.as_tensor(tensor).double().round(decimals=digits).tolist()


def outputs(kind, name, pairs):
    model, tokenizer = kind.from_pretrained(name), AutoTokenizer.from_pretrained(name)
    return [model(**tokenizer(*pair, return_tensors="pt")) for pair in pairs]


def record_tiny(architecture):
    config = AutoConfig.for_model(architecture, **SIZES, **ARCHITECTURES[architecture])
    model = AutoModelForSequenceClassification.from_config(config).eval()
    shapes = {name: list(tensor.shape) for name, tensor in model.state_dict().items()}
    model.load_state_dict({name: torch.tensor(w) for name, w in tiny.weights(shapes).items()})
    pairs = [tiny.token_ids(f"[CLS] {tiny.QUERY} [SEP] {text} [SEP]") for text in tiny.TEXTS]
    tokens = model.base_model(torch.tensor([tiny.token_ids(f"[CLS] {tiny.QUERY} [SEP]")]))[0][0]
    return {
        "config": json.loads(config.to_json_string()),
        "shapes": shapes,
        "scores": [rounded(model(torch.tensor([ids])).logits[0, 0], 4) for ids in pairs],
        "mean": rounded(tokens.mean(0)),
        "cls": rounded(tokens[0]),
        "max": rounded(tokens.amax(0)),
    }


def record():
    classifier = AutoModelForSequenceClassification
    asked = [(QUESTION, passage) for passage in PASSAGES]
    judged = [(passage, hypothesis) for passage in PASSAGES for hypothesis in HYPOTHESES]
    ranks = outputs(classifier, "cross-encoder/ms-marco-MiniLM-L6-v2", asked)
    verdicts = outputs(classifier, "cross-encoder/nli-deberta-v3-xsmall", judged)
    readings = outputs(AutoModelForQuestionAnswering, "deepset/tinyroberta-squad2", asked)
    return {
        "transformers": transformers.__version__,
        "passages": PASSAGES,
        "question": QUESTION,
        "hypotheses": HYPOTHESES,
        "vectors": {
            name: rounded(SentenceTransformer(name).encode([prefix + p for p in PASSAGES]))
            for name, prefix in EMBEDDERS.items()
        },
        "scores": [rounded(output.logits[0, 0]) for output in ranks],
        # The model's own order is contradiction, entailment, neutral.
        "entailment": [rounded(output.logits[0].softmax(0)[[1, 2, 0]]) for output in verdicts],
        "answer_margins": [
            rounded(
                sum(logits[0, 1:].max() - logits[0, 0] for logits in (r.start_logits, r.end_logits))
            )
            for r in readings[:1]
        ],
        "tiny": {architecture: record_tiny(architecture) for architecture in ARCHITECTURES},
    }


if __name__ == "__main__":
    with torch.no_grad():
        lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in record().items()]
    Path(__file__).with_name("reference.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
