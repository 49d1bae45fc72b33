"""The stored vectors, and exact search over them."""

import json
import threading
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rag.library.database import Connection

Vectors = NDArray[np.float32]
_PAGE = 2000


@dataclass(frozen=True)
class Chunks:
    """Row by row: a chunk's own number, its paper's number, its key and its vector."""

    numbers: NDArray[np.int64]
    papers: NDArray[np.int64]
    keys: list[str]
    vectors: Vectors

    def best(self, query: Vectors, k: int, among: Sequence[int] | None = None) -> dict[str, float]:
        """The k nearest papers, each by its nearest chunk."""
        if not self.keys:
            return {}
        scores = np.einsum("ij,j->i", self.vectors, query)  # BLAS threads would fight the models'
        rows = (
            np.arange(len(scores)) if among is None else np.flatnonzero(np.isin(self.papers, among))
        )
        found: dict[str, float] = {}
        for row in rows[np.argsort(-scores[rows], kind="stable")]:
            if len(found) >= k:
                break
            found.setdefault(paper_id_in(self.keys[row]), float(scores[row]))
        return found

    def by_paper(self, among: Sequence[int]) -> tuple[list[str], Vectors]:
        """One unit vector for each paper that has any, in import order."""
        rows = np.flatnonzero(np.isin(self.papers, among))
        if not len(rows):
            return [], self.vectors[:0]
        rows = rows[np.argsort(self.papers[rows], kind="stable")]
        starts = np.unique(self.papers[rows], return_index=True)[1]
        sums = self.vectors[rows[starts]]
        counts = np.diff(starts, append=len(rows))
        for position in range(1, counts.max()):
            longer = np.flatnonzero(counts > position)
            sums[longer] += self.vectors[rows[starts[longer] + position]]
        sums /= np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
        return [paper_id_in(self.keys[row]) for row in rows[starts]], sums


def paper_id_in(key: str) -> str:
    return key.rsplit(":", 2)[0]


def store(
    db: Connection, number: int, paper_id: str, vectors: Vectors, keys: Sequence[str] = ()
) -> None:
    blobs = [vector.astype("<f4").tobytes() for vector in vectors]
    keys = keys or [f"{paper_id}:{i}:{zlib.crc32(blob):08x}" for i, blob in enumerate(blobs)]
    db.execute("DELETE FROM chunks WHERE paper = ?", [number])
    db.executemany(
        "INSERT INTO chunks (paper, key, vector) VALUES (?, ?, ?)",
        [(number, key, blob) for key, blob in zip(keys, blobs, strict=True)],
    )
    db.execute("DELETE FROM unembedded WHERE paper = ?", [number])


def start_over(db: Connection, embedder: str) -> None:
    """Drops every vector, to be made again by this embedder."""
    db.execute("DELETE FROM chunks")
    db.execute("INSERT OR IGNORE INTO unembedded SELECT number FROM papers")
    db.execute("DELETE FROM facts WHERE name = 'dimension'")
    db.set_fact("embedder", embedder)
    db.note_change(vectors=True)


def of_papers(db: Connection, papers: Sequence[int]) -> Chunks:
    query = "SELECT number FROM chunks WHERE paper IN (SELECT value FROM json_each(?))"
    return load(db, sorted(db.column(query, [json.dumps(list(papers))])))


def load(db: Connection, numbers: Sequence[int]) -> Chunks:
    """Those of the chunks that still exist."""
    matrix = np.empty((len(numbers), db.fact("dimension") or 0), np.float32)
    found: list[tuple[int, int, str]] = []
    for start in range(0, len(numbers), _PAGE):
        rows, data = _read_page(db, numbers[start : start + _PAGE], 4 * matrix.shape[1])
        if rows:
            page = np.frombuffer(data, "<f4").reshape(len(rows), -1)
            matrix[len(found) : len(found) + len(rows)] = page
            found += rows
    return Chunks(
        np.array([row[0] for row in found], np.int64),
        np.array([row[1] for row in found], np.int64),
        [row[2] for row in found],
        matrix[: len(found)],
    )


def _read_page(
    db: Connection, numbers: Sequence[int], vector_bytes: int
) -> tuple[list[tuple[int, int, str]], bytes]:
    wanted = [json.dumps(list(numbers))]
    chunks = "FROM chunks WHERE number IN (SELECT value FROM json_each(?))"
    labels, data = db.execute(
        "SELECT json_group_array(json_array(number, paper, key)), "
        f"CAST(group_concat(vector, '') AS BLOB) {chunks}",
        wanted,
    ).fetchone()
    rows = json.loads(labels)
    if len(data or b"") != len(rows) * vector_bytes:  # an older SQLite stops at a zero byte
        data = b"".join(vector for (vector,) in db.execute(f"SELECT vector {chunks}", wanted))
    return rows, data


class VectorCache:
    """Every vector in memory. Reads only what is new since it was last asked."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._created: int | None = None
        self._stamp: str | None = None
        self._chunks: Chunks | None = None

    def current(self, db: Connection) -> Chunks:
        with self._lock:
            if (created := db.fact("created")) != self._created:
                self._chunks, self._created = None, created
            stamp = db.fact("vectors_stamp")
            if self._chunks is None or stamp != self._stamp:
                self._chunks, self._stamp = self._refreshed(db), stamp
            return self._chunks

    def _refreshed(self, db: Connection) -> Chunks:
        listed = db.column("SELECT number FROM chunks INDEXED BY chunks_by_paper")
        numbers = np.sort(np.array(listed, np.int64))
        old = self._chunks
        if old is None or not (kept := np.isin(old.numbers, numbers)).any():
            return load(db, numbers.tolist())
        new = load(db, numbers[~np.isin(numbers, old.numbers)].tolist())
        return Chunks(
            np.concatenate([old.numbers[kept], new.numbers]),
            np.concatenate([old.papers[kept], new.papers]),
            [key for key, keep in zip(old.keys, kept.tolist(), strict=True) if keep] + new.keys,
            np.concatenate([old.vectors if kept.all() else old.vectors[kept], new.vectors]),
        )
