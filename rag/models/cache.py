"""Prepared models on disk: one folder for each model, task and revision."""

import hashlib
import re
import shutil
import sys
import threading
from pathlib import Path

from rag.errors import ModelError
from rag.models.card import CARD_FILE, Task
from rag.models.network import Network, one_line
from rag.settings import Settings

# Raise this when graphs are written differently, so that they are built again.
GRAPH_VERSION = 2

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
_networks: dict[tuple[Path, Task, str], Network] = {}
_locks: dict[tuple[Path, Task, str], threading.Lock] = {}


def load_network(name: str, task: Task, settings: Settings) -> Network:
    """The model with this hub name or in this folder, prepared first if need be."""
    key = (settings.models_folder.absolute(), task, name)
    with _locks.setdefault(key, threading.Lock()):
        if key not in _networks:
            folder = cached_folder(name, task, settings) or _prepare(name, task, settings)
            try:
                _networks[key] = Network(folder)
            except Exception as error:  # ONNX Runtime's errors share no narrower base
                raise ModelError(
                    f"The cached {task} {name} cannot be loaded ({one_line(error)}). "
                    f"Delete {folder} to have it prepared again."
                ) from error
        return _networks[key]


def cached_folder(name: str, task: Task, settings: Settings) -> Path | None:
    """Where the model lies ready, if it does. Never uses the network."""
    local = _local_folder(name, task)
    pattern = f"{task}-v{GRAPH_VERSION}-{_fingerprint(local) if local else '*'}/{CARD_FILE}"
    cards = sorted(_home(name, local, settings).glob(pattern))
    return cards[0].parent if cards else None


def _prepare(name: str, task: Task, settings: Settings) -> Path:
    from filelock import FileLock, Timeout

    local = _local_folder(name, task)
    home = _home(name, local, settings)
    try:
        home.mkdir(parents=True, exist_ok=True)
        lock = FileLock(home / "lock")
        try:
            lock.acquire(timeout=1)
        except Timeout:
            print(f"Waiting for another process to prepare {name}…", file=sys.stderr)
            lock.acquire()
        try:
            return cached_folder(name, task, settings) or _build(name, task, local, home)
        finally:
            lock.release()
    except OSError as error:
        raise ModelError(
            f"Cannot prepare {name} in {settings.models_folder} ({one_line(error)}). "
            "Set RAG_MODELS to a writable folder with free space."
        ) from error


def _build(name: str, task: Task, local: Path | None, home: Path) -> Path:
    from rag.models.building.build import build
    from rag.models.building.source import FolderSource, HubSource

    downloads, unfinished = home / "downloads", home / "unfinished"
    source = (
        FolderSource(name, local, _fingerprint(local))
        if local
        else HubSource(name, task, downloads)
    )
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir()
    build(source, task, unfinished)
    folder = home / f"{task}-v{GRAPH_VERSION}-{source.revision[:12]}"
    shutil.rmtree(folder, ignore_errors=True)  # only a folder that lost its card can be here
    unfinished.rename(folder)  # readers take no lock, and see all of it or none
    shutil.rmtree(downloads, ignore_errors=True)
    return folder


def _local_folder(name: str, task: Task) -> Path | None:
    folder = Path(name).expanduser()
    if (folder / "config.json").is_file():
        return folder.resolve()
    if _HUB_NAME.fullmatch(name):
        return None
    raise ModelError(
        f"The {task} {name!r} is neither a model's name nor a folder with a config.json. "
        f"Set RAG_{task.upper()} to a Hugging Face name, such as owner/model, or to such a folder."
    )


def _home(name: str, local: Path | None, settings: Settings) -> Path:
    slug = f"folder--{_digest(str(local))}" if local else name.replace("/", "--")
    return settings.models_folder / slug


def _fingerprint(folder: Path) -> str:
    """Stands in for a revision: it changes when the folder's model files do."""
    kinds = ("*.json", "*.safetensors", "*.onnx", "*/*.json", "*/*.onnx")
    files = sorted(file for kind in kinds for file in folder.glob(kind) if file.is_file())
    return _digest(str([(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files]))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
