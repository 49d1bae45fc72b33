"""Runs a command, and writes its exit code, wall time and peak memory to a file.

A child's peak memory starts at its parent's, so the parent has to be this small.

usage: measure_script.py REPORT COMMAND...
"""

import json
import os
import sys
import time
from pathlib import Path


def main(report: str, *command: str) -> None:
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    seconds = time.perf_counter() - started
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    Path(report).write_text(json.dumps([os.waitstatus_to_exitcode(status), seconds, peak / 1e6]))


if __name__ == "__main__":
    main(*sys.argv[1:])
