"""Child processes, with their wall time and peak memory."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from rag.errors import RagError


@dataclass(frozen=True)
class Finished:
    seconds: float
    megabytes: float  # peak resident memory
    output: str


class ProcessFailed(RagError):
    """A child process ended with an error."""


@dataclass(frozen=True)
class Program:
    name: str
    command: Sequence[str | Path]
    environment: Mapping[str, str]
    folder: Path

    def run(self, *arguments: str | Path) -> Finished:
        # Files, since nobody drains a pipe while wait4 blocks.
        with TemporaryFile() as output, TemporaryFile() as errors:
            started = time.perf_counter()
            process = self.start(*arguments, output=output.fileno(), errors=errors.fileno())
            try:
                _, status, usage = os.wait4(process.pid, 0)
            except BaseException:
                process.kill()
                process.wait()
                raise
            seconds = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                errors.seek(0)
                said = errors.read().decode(errors="replace").strip().splitlines()
                raise ProcessFailed(
                    f"{self.name} ended with code {process.returncode}: {' '.join(said[-2:])}"
                )
            output.seek(0)
            peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
            return Finished(seconds, peak / 1e6, output.read().decode())

    def start(
        self,
        *arguments: str | Path,
        output: int = subprocess.DEVNULL,
        errors: int = subprocess.DEVNULL,
    ) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [*self.command, *arguments],
            env=self.environment,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
        )
