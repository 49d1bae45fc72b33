"""The starter corpus, which answers until the user adds papers."""

import hashlib
from pathlib import Path

from rag.settings import data_folder

_PACKAGE = Path(__file__).parent
# A wheel carries the corpus inside the package; a checkout has it beside the package.
_SEEDS = _PACKAGE / "seeds" if (_PACKAGE / "seeds").is_dir() else _PACKAGE.parent / "seeds"

STARTER_FILE = _SEEDS / "digests.jsonl"
STARTER_NOTICE = (
    "Using the starter corpus: model-written digests of NeurIPS 2026 abstracts, not the authors' "
    "words. Add your own papers with `rag add FILE`."
)


def starter_folder(embedder: str) -> Path:
    """Named for its contents, so that another corpus or embedder never meets an old index."""
    stamp = hashlib.sha256(STARTER_FILE.read_bytes() + embedder.encode()).hexdigest()[:12]
    return data_folder() / f"starter-{stamp}"
