"""Writes the embedded Chroma from a process of its own.

Chroma holds the GIL all through a write, about a second for 1,000 rows. In the importing process
that would halt the embedder's threads and every question.

The child follows the stored vectors. A line on its stdin tells it to catch up and end. The end of
its stdin, which the parent's death brings too, tells it to end after the batch it is on.
"""

import os
import signal
import subprocess
import sys
import threading
import weakref
from contextlib import closing, suppress
from pathlib import Path

from rag.library.chroma_index import index_in
from rag.library.database import Database
from rag.library.report import Progress

_FOLLOW_SECONDS = 2.0
_PATIENCE_SECONDS = 10.0


class Indexer:
    """Its failure raises nothing: the index is then still behind, which callers look for."""

    def __init__(self, folder: Path, *, rebuild: bool = False) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        with suppress(OSError):
            self._process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    __name__,
                    str(folder),
                    "rebuild" if rebuild else "keep",
                ],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, _import_path()))},
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        self._stop = weakref.finalize(self, _stop, self._process)  # also runs at exit

    def close(self) -> None:
        self._stop()

    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def has_failed(self) -> bool:
        return self._process is None or bool(self._process.poll())

    def finish(self, progress: Progress | None) -> None:
        """Has it catch up and end. Waits for that, unless there is no `progress` to tell."""
        if not (self._process and self._process.stdin and self._process.stdout):
            return
        with suppress(OSError):
            self._process.stdin.write(b"report\n" if progress else b"finish\n")
        if progress:
            for line in self._process.stdout:
                if len(counts := line.split()) == 2 and all(map(bytes.isdigit, counts)):
                    progress("indexing", int(counts[0]), int(counts[1]))
            self._process.wait()


def _import_path() -> list[str]:
    """The child imports this very package, even if only the working folder held it."""
    root = str(Path(__file__).parents[2])
    return [*map(str, sys.path)] if root in sys.path else [root, *map(str, sys.path)]


def _stop(process: subprocess.Popen[bytes] | None) -> None:
    if process is not None:
        try:
            process.communicate(timeout=_PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.communicate()


def _serve(folder: Path, rebuild: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent ends it cleanly
    reporting, finishing, stopping = (threading.Event() for _ in range(3))
    latest = (0, 0)

    def listen() -> None:
        while order := os.read(0, 64):
            if order.startswith(b"report"):
                reporting.set()
            finishing.set()
        stopping.set()
        finishing.set()

    def note(stage: str, done: int, total: int) -> None:
        nonlocal latest
        latest = (done, total)

    threading.Thread(target=listen, daemon=True).start()
    steps = index_in(folder).updating(Database(folder, create=False), note, rebuild=rebuild)
    with closing(steps), suppress(BrokenPipeError):
        told = False  # before this step looked for new vectors
        for caught_up in steps:
            if reporting.is_set():
                print(*latest, flush=True)
            if stopping.is_set() or (caught_up and told):
                return
            told = finishing.wait(_FOLLOW_SECONDS if caught_up else 0)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), rebuild=sys.argv[2] == "rebuild")
