"""Imports in the background, one at a time, so that closing the page stops none."""

import logging
import re
import shutil
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory

import rag
from rag.library.report import AddReport
from ui.web.access import Access
from ui.web.disclosure import error_for

_log = logging.getLogger(__name__)
_SECONDS_TO_STOP = 10
_REPORTS_KEPT = 5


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
    def __init__(self, access: Access) -> None:
        self._access = access
        self._working = threading.Lock()
        self._stopping = threading.Event()
        self._unfinished: list[Import] = []
        self._latest: dict[str, list[Import]] = {}

    @property
    def running(self) -> Import | None:
        return next(iter(self._unfinished), None)

    def latest(self, user: str) -> list[Import]:
        """The newest comes first."""
        return self._latest.get(user, [])

    def add(self, library: rag.Library, uploads: Sequence[Path], user: str) -> None:
        # Gradio keeps an upload under a hash of its bytes, shared by all who send the same file.
        waiting = TemporaryDirectory(prefix="rag-upload-")
        # Read from the same path each time, so that sending a file again is an edit of it.
        sender = blake2b(user.encode(), digest_size=6).hexdigest()
        folder = library.path / "downloads" / f"upload-{sender}"
        names = [upload.name for upload in uploads]
        files = {}
        for number, upload in enumerate(uploads):
            namesakes = names[:number].count(upload.name)
            copy = shutil.copyfile(upload, Path(waiting.name, str(number)))
            files[folder / str(namesakes) / upload.name] = copy
        for upload in uploads:
            upload.unlink(missing_ok=True)

        def clean_up() -> None:
            waiting.cleanup()
            shutil.rmtree(folder, ignore_errors=True)

        jobs = [Import(names), *self.latest(user)]
        self._latest[user] = [
            job for age, job in enumerate(jobs) if age < _REPORTS_KEPT or not job.finished
        ]
        self._start(jobs[0], library, files, clean_up)

    def finish_pending(self, library: rag.Library) -> None:
        self._start(Import(), library, {}, lambda: None)

    def stop(self) -> None:
        """The wait is short, for an import may itself be waiting on another process's."""
        self._stopping.set()
        if self._working.acquire(timeout=_SECONDS_TO_STOP):
            self._working.release()

    def _start(
        self,
        job: Import,
        library: rag.Library,
        files: dict[Path, Path],
        clean_up: Callable[[], None],
    ) -> None:
        def work() -> None:
            with self._working:
                self._run(job, library, files)
                clean_up()

        self._unfinished.append(job)
        threading.Thread(target=work, name="import", daemon=True).start()

    def _run(self, job: Import, library: rag.Library, files: dict[Path, Path]) -> None:
        """`files` has the path to read each upload from, and the path where it waits."""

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
            for file, copy in files.items():
                file.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(copy, file)
            job.report = library.add(*files, progress=progress)
            job.skipped = [by_name(f"{item.place}: {item.reason}") for item in job.report.skipped]
            if not files:  # nobody is shown this report
                for line in job.skipped:
                    _log.warning("Skipped %s", line)
        except rag.RagError as error:
            if files:
                job.error = by_name(error_for(self._access, error))
            else:
                _log.error("%s", error)
        except _Stopped:
            job.error = "The server stopped."
        except Exception:
            _log.exception("An import failed")
            job.error = "The import failed. The server’s log has the cause."
        finally:
            job.finished = True
            self._unfinished.remove(job)
