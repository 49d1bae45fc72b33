"""The stock pipeline needs torch, so it lives in a virtual environment of its own."""

import json
import os
import sys
from pathlib import Path

from platformdirs import user_cache_path

from evals.benchmark.processes import Program
from evals.runner import Progress
from rag.errors import InputError
from rag.settings import APP_NAME

REQUIREMENTS = (
    "torch==2.13.0",
    "chromadb==1.5.9",
    "llama-index-core==0.14.26",
    "llama-index-embeddings-huggingface==0.9.0",
    "llama-index-vector-stores-chroma==0.6.0",
    "sentence-transformers==6.3.0",
)
_LIST_PACKAGES = (
    "import importlib.metadata as m, json; "
    "print(json.dumps({d.name.lower().replace('_', '-'): d.version for d in m.distributions()}))"
)


def default_folder() -> Path:
    return user_cache_path(APP_NAME, appauthor=False) / "stock-env"


def prepare_environment(folder: Path, progress: Progress) -> tuple[Path, dict[str, str]]:
    """Makes the environment, or adds what it lacks. Gives its Python and the packages' versions."""
    python = folder / "bin" / "python"
    if not python.exists():
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise InputError(f"{folder} is no virtual environment. Give --stock-env a new folder.")
        Program("venv", [sys.executable, "-m", "venv"], os.environ, Path.cwd()).run(folder)
    program = Program("The stock environment", [python], os.environ, folder)
    wanted = {requirement.split("==")[0]: requirement for requirement in REQUIREMENTS}
    installed = json.loads(program.run("-c", _LIST_PACKAGES).output)
    if missing := [requirement for name, requirement in wanted.items() if name not in installed]:
        progress("installing the stock pipeline", 0, 1)
        program.run("-m", "pip", "install", *missing)
        progress("installing the stock pipeline", 1, 1)
        installed = json.loads(program.run("-c", _LIST_PACKAGES).output)
    return python, {name: installed[name] for name in wanted}
