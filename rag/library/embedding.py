"""Makes the vectors of the papers that have none."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np

from rag.errors import LibraryError, ModelError
from rag.library import records, vectors
from rag.library.database import Connection, Database
from rag.library.report import Progress
from rag.library.vectors import Vectors
from rag.paper import Paper
from rag.text.chunks import chunk
from rag.text.formulas import plain

if TYPE_CHECKING:
    from rag.models.embedder import Embedder

_BATCH = 64  # papers; a killed import loses about a second of work


def passages(paper: Paper, count_tokens: Callable[[str], int], window: int) -> list[str]:
    """The texts to embed: all of the abstract, each part behind the title, none over the window."""
    title, abstract = map(plain, records.wording(paper))
    if not title:
        return chunk(abstract, count_tokens, window) or [abstract]
    heading = title if title[-1] in ".?!。" else f"{title}."
    whole = f"{heading} {abstract}"
    if count_tokens(whole) <= window:
        return [whole]
    room = window - count_tokens(heading)
    while room >= window // 2:
        texts = [f"{heading} {part}" for part in chunk(abstract, count_tokens, room)]
        excess = max(map(count_tokens, texts)) - window  # a join can cost a token
        if excess <= 0:
            return texts
        room -= excess
    return chunk(whole, count_tokens, window)  # the title is too long to repeat


def pending(db: Connection) -> int:
    return int(db.value("SELECT count(*) FROM unembedded"))


def embed_pending(
    database: Database,
    name: str,
    embedder: "Embedder",
    progress: Progress,
    after_batch: Callable[[], None],
) -> int:
    """Stores each batch on another thread while the next is embedded. Returns papers done."""

    def save(papers: dict[int, Paper], rows: list[Vectors]) -> int:
        with database.writing() as db:
            stored = _save(db, name, papers, rows)
        after_batch()
        return stored

    done = last = 0
    saving: Future[int] | None = None
    with ThreadPoolExecutor(1, "rag-save") as saver:
        while True:
            with database.reading() as db:
                query = "SELECT paper FROM unembedded WHERE paper > ? ORDER BY paper LIMIT ?"
                papers = records.load(db, db.column(query, [last, _BATCH]))
            rows = _embed(embedder, list(papers.values())) if papers else []
            done += saving.result() if saving else 0
            with database.reading() as db:
                progress("embedding", done, done + pending(db))
            if not papers:
                return done
            saving, last = saver.submit(save, papers, rows), max(papers)


def _embed(embedder: "Embedder", papers: list[Paper]) -> list[Vectors]:
    texts = [passages(paper, embedder.count_tokens, embedder.window) for paper in papers]
    matrix = embedder.embed_documents([text for parts in texts for text in parts])
    if not np.isfinite(matrix).all():
        raise ModelError(
            f"{embedder.name} gave vectors that are not numbers. Try another embedder."
        )
    return np.split(matrix, np.cumsum([len(parts) for parts in texts])[:-1])


def _save(db: Connection, name: str, papers: dict[int, Paper], rows: list[Vectors]) -> int:
    if db.fact("embedder") not in (None, name):
        raise LibraryError("The library's embedder changed meanwhile. Run `rag add` to finish.")
    check_dimension(db, rows[0].shape[1])
    db.set_fact("embedder", name)
    db.set_fact("dimension", rows[0].shape[1])
    current = records.load(db, list(papers))
    stored = 0
    for (number, paper), matrix in zip(papers.items(), rows, strict=True):
        # Whoever edited a paper in the meantime embeds it next.
        if number in current and records.wording(current[number]) == records.wording(paper):
            vectors.store(db, number, paper.id, matrix)
            stored += 1
    db.note_change(vectors=True)
    return stored


def check_dimension(db: Connection, dimension: int) -> None:
    if (stored := db.fact("dimension")) not in (None, dimension):
        raise LibraryError(
            f"The library's vectors have {stored} dimensions, but its embedder now gives "
            f"{dimension}. Run `rag reindex --embedder {db.fact('embedder')}`."
        )
