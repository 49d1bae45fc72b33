"""Child processes, with their wall time and peak memory."""

import json
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

from rag.errors import RagError

_MEASURE = Path(__file__).with_name("measure_script.py")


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
        with NamedTemporaryFile() as report:
            done = subprocess.run(
                [sys.executable, "-I", "-S", _MEASURE, report.name, *self.command, *arguments],
                env=self.environment,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
            code, seconds, megabytes = (1, 0, 0) if done.returncode else json.load(report)
        if code:
            last_words = " ".join(done.stderr.strip().splitlines()[-2:])
            raise ProcessFailed(f"{self.name} ended with code {code}: {last_words}")
        return Finished(seconds, megabytes, done.stdout)

    def start(self, *arguments: str | Path) -> "subprocess.Popen[bytes]":
        """In the background, unmeasured."""
        return subprocess.Popen(
            [*self.command, *arguments],
            env=self.environment,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
