"""Files in, papers out. The format is chosen by a file's content, never by its name."""

from rag.readers.files import files_in, read
from rag.readers.records import Skipped, prepare
from rag.readers.web import download

__all__ = ["Skipped", "download", "files_in", "prepare", "read"]
