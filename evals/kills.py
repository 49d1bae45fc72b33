"""Kills `rag add` at chosen moments, and checks that nothing is lost: `python -m evals.kills`.

Papers and vectors are synthetic, and come from a loopback endpoint, so no model is needed.
"""

import argparse
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from filelock import FileLock

from rag.errors import RagError
from rag.library.embedding import passages
from rag.library.store import Store
from rag.paper import Filters
from rag.settings import Settings

PAPERS = 1050  # Chroma flushes every 1,000 rows
_DIMENSION = 384
_UNFLUSHED_BYTES = 500_000  # a segment's data file stays below this until its first flush
_ADD = [sys.executable, "-c", "from ui.cli.app import main; main()", "add"]


@dataclass(frozen=True)
class Outcome:
    killed: bool  # false if the import ended first
    inside_flush: bool
    fault: str | None


class _Embeddings(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        with suppress(ValueError, OSError):  # the client may have been killed
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            data = [
                {"object": "embedding", "index": index, "embedding": _vector(text)}
                for index, text in enumerate([texts] if isinstance(texts, str) else texts)
            ]
            body = json.dumps({"object": "list", "model": "synthetic", "data": data}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def _vector(text: str) -> list[int]:
    generator = np.random.default_rng(zlib.crc32(text.encode()))
    return list(generator.integers(-9, 10, _DIMENSION).tolist())


@contextmanager
def synthetic_embedder() -> Iterator[Settings]:
    """Settings for an embedder that gives each text a random vector of its own."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Embeddings) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            url = f"http://127.0.0.1:{server.server_port}/v1"
            yield Settings(embedder="synthetic", embedder_url=url)
        finally:
            server.shutdown()


def write_papers(path: Path, count: int) -> Path:
    name = path.stem
    papers = (
        {"title": f"Study {name} {number}", "abstract": f"Sample {name}{number} was measured."}
        for number in range(count)
    )
    path.write_text("".join(f"{json.dumps(paper)}\n" for paper in papers), "utf-8")
    return path


def start_add(file: Path, library: Path, settings: Settings) -> subprocess.Popen[bytes]:
    variables = {
        "RAG_EMBEDDER": settings.embedder or "",
        "RAG_EMBEDDER_URL": settings.embedder_url or "",
        "RAG_CHROMA_URL": settings.chroma_url or "",
        "PYTHONPATH": str(Path(__file__).parent.parent),
    }
    return subprocess.Popen(
        [*_ADD, str(file), "--library", str(library)],
        env=os.environ | variables,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # a process group of its own, with its indexing child
    )


def kill_import(
    file: Path,
    library: Path,
    settings: Settings,
    how: signal.Signals,
    after: float | None,
    *,
    spare_child: bool = False,
    every: int = 1,
) -> Outcome:
    """Kills an import of `PAPERS` papers after some seconds, or (None) during Chroma's flush.

    `every` thins out the papers that are searched for afterwards.
    """
    before: list[str] = []
    if library.exists():
        with closing(Store(library, settings)) as store:
            before = store.select(Filters())
    with start_add(file, library, settings) as process:
        if after is None:
            while process.poll() is None and not _is_flushing(library):
                time.sleep(0.0002)
        else:
            with suppress(subprocess.TimeoutExpired):
                process.wait(after)
        if process.poll() is None:
            (os.kill if spare_child else os.killpg)(process.pid, how)
    killed = process.returncode == -how
    if not killed:
        status = process.returncode
        return Outcome(False, False, f"the import failed with status {status}" if status else None)
    inside_flush = False
    if not spare_child and library.exists():
        with FileLock(library / "chroma.lock"):  # free once the child is dead too
            inside_flush = _is_flushing(library)
    try:
        with closing(Store(library, settings)) as store:
            fault = _fault_on_reopening(store, before) or _fault_on_resuming(
                store, file, before, every
            )
    except RagError as error:
        fault = str(error)
    return Outcome(killed, inside_flush, fault)


def unreachable(store: Store, every: int = 1) -> list[str]:
    """The papers that a search for their own vector does not find first."""
    papers, embedder = list(store)[::every], store.embedder
    texts = [passages(paper, embedder.count_tokens, embedder.window)[0] for paper in papers]
    return [
        paper.id
        for paper, vector in zip(papers, embedder.embed_documents(texts), strict=True)
        if list(store.vector_search(vector, 1, Filters())) != [paper.id]
    ]


def _is_flushing(library: Path) -> bool:
    """A flush rewrites a segment's data first, and its pickle last."""
    with suppress(FileNotFoundError):
        for data in library.glob("chroma/*/*/data_level0.bin"):
            written, pickle = data.stat(), data.with_name("index_metadata.pickle")
            if written.st_size > _UNFLUSHED_BYTES:
                last = pickle.stat() if pickle.exists() else None
                return not last or not last.st_size or last.st_mtime_ns < written.st_mtime_ns
    return False


def _fault_on_reopening(store: Store, before: list[str]) -> str | None:
    if len(store.get(before)) != len(before):
        return "papers of an earlier import are gone"
    if len(store.keyword_search(["sampl"], len(store) + 1, Filters())) != len(store):
        return "the keyword index and the records disagree"
    ids, vectors = store.paper_vectors(Filters())
    if len(ids) + store.pending() != len(store):
        return "a paper neither has a vector nor waits for one"
    if ids and list(store.vector_search(vectors[-1], 1, Filters())) != ids[-1:]:
        return "the last stored vector is not found"
    return None


def _fault_on_resuming(store: Store, file: Path, before: list[str], every: int) -> str | None:
    expected = len(before) + PAPERS
    missing = expected - len(store) + store.pending()
    if (embedded := store.add(file).embedded) != missing:
        return f"{embedded} papers were embedded, where {missing} lacked a vector"
    if len(store) != expected:
        return f"it has {len(store)} papers, not {expected}"
    if lost := unreachable(store, every):
        return f"{len(lost)} papers are not found by their vectors"
    # None, among other things, means that Chroma is whole and gave those answers.
    return next(iter(store.problems()), None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=30)
    parser.add_argument("--at-flush", type=int, default=12, help="how many of them")
    options = parser.parse_args()
    chance, outcomes = random.Random(0), list[Outcome]()
    with TemporaryDirectory() as name, synthetic_embedder() as settings:
        folder = Path(name)
        file, library = write_papers(folder / "new.jsonl", PAPERS), folder / "library"
        started = time.monotonic()
        if start_add(write_papers(folder / "old.jsonl", PAPERS), folder / "old", settings).wait():
            sys.exit("`rag add` fails even when it is left alone.")
        duration = time.monotonic() - started
        # A signal that comes too late is tried again, and counts only if it found a fault.
        for attempt in range(4 * options.kills):
            kills = sum(outcome.killed for outcome in outcomes)
            aimed = sum(outcome.inside_flush for outcome in outcomes) < options.at_flush
            if kills >= options.kills and not aimed:
                break
            shutil.rmtree(library, ignore_errors=True)
            if grown := attempt % 4 >= 2:
                shutil.copytree(folder / "old", library)
            how = signal.SIGTERM if attempt % 2 else signal.SIGKILL
            after = None if aimed else chance.uniform(0.05, 1) * duration
            spare = not aimed and chance.random() < 0.4
            outcomes.append(
                outcome := kill_import(file, library, settings, how, after, spare_child=spare)
            )
            if after and not outcome.killed:  # imports have become quicker than the first
                duration = 0.8 * after
            moment = "in a flush" if outcome.inside_flush else "outside a flush"
            print(
                f"{how.name} {moment if outcome.killed else 'too late'}, "
                f"{'existing' if grown else 'new'} library: {outcome.fault or 'whole'}",
                flush=True,
            )
    kills = sum(outcome.killed for outcome in outcomes)
    flushes = sum(outcome.inside_flush for outcome in outcomes)
    faults = sum(outcome.fault is not None for outcome in outcomes)
    print(f"{kills} kills, {flushes} inside Chroma's flush, {faults} faults.")
    sys.exit(1 if faults or kills < options.kills or flushes < options.at_flush else 0)


if __name__ == "__main__":
    main()
