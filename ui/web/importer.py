"""Imports in the background, one at a time, so that closing the page stops none."""

import logging
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import rag
from rag.library.report import AddReport

_log = logging.getLogger(__name__)
_SECONDS_TO_STOP = 10


@dataclass(eq=False)
class Import:
    names: list[str] = field(default_factory=list)  # none when it finishes an earlier import
    stage: str = "waiting"
    done: int = 0
    total: int = 0
    report: AddReport | None = None
    skipped: list[str] = field(default_factory=list)
    error: str = ""
    finished: bool = False


class _Stopped(BaseException):
    """Ends an import between two batches, as Ctrl-C does."""


class Importer:
    def __init__(self) -> None:
        self._working = threading.Lock()
        self._stopping = threading.Event()
        self._unfinished: list[Import] = []
        self._latest: dict[str, Import] = {}

    @property
    def running(self) -> Import | None:
        return next(iter(self._unfinished), None)

    def latest(self, user: str) -> Import | None:
        return self._latest.get(user)

    def add(self, library: rag.Library, uploads: Sequence[Path], user: str) -> None:
        # Gradio keeps an upload under a hash of its bytes, shared by all who send the same file.
        folder = TemporaryDirectory(prefix="rag-upload-")
        files = []
        for number, upload in enumerate(uploads):
            files.append(Path(folder.name, str(number), upload.name))
            files[-1].parent.mkdir()
            files[-1].write_bytes(upload.read_bytes())
        for upload in uploads:
            upload.unlink(missing_ok=True)
        self._latest[user] = job = Import([file.name for file in files])
        self._start(job, library, files, folder.cleanup)

    def finish_pending(self, library: rag.Library) -> None:
        self._start(Import(), library, [], lambda: None)

    def stop(self) -> None:
        """The wait is short, for an import may itself be waiting on another process's."""
        self._stopping.set()
        if self._working.acquire(timeout=_SECONDS_TO_STOP):
            self._working.release()

    def _start(
        self, job: Import, library: rag.Library, files: list[Path], clean_up: Callable[[], None]
    ) -> None:
        def work() -> None:
            with self._working:
                self._run(job, library, files)
                clean_up()

        self._unfinished.append(job)
        threading.Thread(target=work, name="import", daemon=True).start()

    def _run(self, job: Import, library: rag.Library, files: list[Path]) -> None:
        def progress(stage: str, done: int, total: int) -> None:
            if self._stopping.is_set():
                raise _Stopped
            job.stage, job.done, job.total = stage, done, total

        def by_name(text: str) -> str:
            for file in files:
                text = re.sub(re.escape(str(file.parent)) + r"[/\\]", "", text)
            return text

        try:
            progress("reading", 0, 0)
            job.report = library.add(*files, progress=progress)
            job.skipped = [by_name(f"{item.place}: {item.reason}") for item in job.report.skipped]
        except rag.RagError as error:
            job.error = by_name(str(error))
            if not files:
                _log.error("%s", error)
        except _Stopped:
            job.error = "The server stopped."
        except Exception:
            _log.exception("An import failed")
            job.error = "The import failed. The server’s log has the cause."
        finally:
            job.finished = True
            self._unfinished.remove(job)
