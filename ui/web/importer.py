"""Imports in the background, one at a time, so that closing the page stops none."""

import logging
import re
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import rag
from rag.library.report import AddReport

_log = logging.getLogger(__name__)


@dataclass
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
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="import")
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
        self._unfinished.append(job)
        running = self._worker.submit(self._run, job, library, files)
        running.add_done_callback(lambda _: folder.cleanup())

    def finish_pending(self, library: rag.Library) -> None:
        job = Import()
        self._unfinished.append(job)
        self._worker.submit(self._run, job, library, [])

    def stop(self) -> None:
        self._stopping.set()
        self._worker.shutdown(cancel_futures=True)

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
