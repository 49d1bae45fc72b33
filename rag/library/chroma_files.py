"""What vouches for the embedded Chroma's files.

Chroma can crash the whole process on files that were damaged or half written. So it is given only
files whose checksums are those noted after the last write that finished.
"""

import json
import re
import shutil
import zlib
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from rag.errors import LibraryError

_GENERATION = re.compile(r"[0-9a-f]{12}")
_MANIFEST = "manifest.json"
_DATABASE = "chroma.sqlite3"


@dataclass(frozen=True)
class Manifest:
    generation: str  # the folder that holds Chroma's files; a rebuild starts a new one
    stamp: str = ""  # the stored vectors' stamp, if the index holds exactly those
    rows: int = 0
    deleted: int = 0
    checksums: dict[str, int] = field(default_factory=dict, compare=False)


def read_manifest(folder: Path) -> Manifest | None:
    try:
        manifest = Manifest(**json.loads((folder / _MANIFEST).read_bytes()))
        return manifest if manifest.generation.isalnum() else None
    except (OSError, ValueError, TypeError, AttributeError):
        return None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    draft = folder / f"{_MANIFEST}.new"
    draft.write_text(json.dumps(asdict(manifest)), "utf-8")
    draft.replace(folder / _MANIFEST)


def withdraw_manifest(folder: Path) -> None:
    if folder.is_dir():
        (folder / _MANIFEST).unlink(missing_ok=True)


def checksums(generation: Path) -> dict[str, int]:
    # Until its first flush, which writes the pickle, a segment's files are made anew at each open.
    flushed = [pickle.parent for pickle in generation.glob("*/index_metadata.pickle")]
    paths = [generation / _DATABASE, *(path for part in flushed for path in part.iterdir())]
    return {path.relative_to(generation).as_posix(): _checksum(path) for path in paths}


def is_intact(folder: Path, manifest: Manifest) -> bool:
    try:
        return checksums(folder / manifest.generation) == manifest.checksums
    except OSError:
        return False


def note_opening(folder: Path, manifest: Manifest) -> None:
    """Chroma writes to its SQLite file whenever it is opened, even to read."""
    changed = {_DATABASE: _checksum(folder / manifest.generation / _DATABASE)}
    write_manifest(folder, replace(manifest, checksums=manifest.checksums | changed))


def clear(folder: Path) -> None:
    """Only what we made: a library may share its folder with the user's own `chroma`."""
    if folder.is_file():
        raise LibraryError(f"{folder} is in the way of the vector index. Move it; run `rag add`.")
    folder.mkdir(exist_ok=True)
    withdraw_manifest(folder)
    for path in folder.iterdir():
        if _GENERATION.fullmatch(path.name):
            shutil.rmtree(path, ignore_errors=True)


def _checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while block := file.read(1 << 24):
            total = zlib.crc32(block, total)
    return total
