"""A model's published files: in a folder, or fetched from the Hugging Face Hub as needed."""

import json
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rag.errors import ModelError
from rag.models.card import Task
from rag.models.network import one_line

CONNECT_SECONDS = 10


class Source:
    name: str
    revision: str

    def has(self, file: str) -> bool:
        raise NotImplementedError

    def path(self, file: str) -> Path:
        raise NotImplementedError

    def json(self, file: str) -> Any:
        """The file's content, or an empty mapping when the model has no such file."""
        return json.loads(self.path(file).read_text(encoding="utf-8")) if self.has(file) else {}


class FolderSource(Source):
    def __init__(self, name: str, folder: Path, revision: str) -> None:
        self.name, self.revision, self._folder = name, revision, folder

    def has(self, file: str) -> bool:
        return (self._folder / file).is_file()

    def path(self, file: str) -> Path:
        return self._folder / file


class HubSource(Source):
    def __init__(self, name: str, task: Task, downloads: Path) -> None:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        from huggingface_hub import constants, model_info

        constants.HF_HUB_DISABLE_TELEMETRY = True  # in case the library was imported earlier
        self.name, self._task, self._downloads = name, task, downloads
        with self._fetching():
            info = model_info(name, timeout=CONNECT_SECONDS)
        self.revision = info.sha or "main"
        self._files = {file.rfilename for file in info.siblings or ()}
        print(f"Fetching the {task} {name} (first use only)", file=sys.stderr)

    def has(self, file: str) -> bool:
        return file in self._files

    def path(self, file: str) -> Path:
        from huggingface_hub import hf_hub_download
        from tqdm import tqdm  # type: ignore[import-untyped]

        class Bar(tqdm):  # type: ignore[misc]
            def __init__(self, *args: Any, **options: Any) -> None:
                options.pop("name", None)
                super().__init__(*args, **{**options, "disable": file.endswith(".json")})

        with self._fetching():
            found = hf_hub_download(
                self.name, file, revision=self.revision, local_dir=self._downloads, tqdm_class=Bar
            )
        return Path(str(found))

    @contextmanager
    def _fetching(self) -> Iterator[None]:
        from huggingface_hub.errors import HfHubHTTPError

        logger = logging.getLogger("huggingface_hub")
        level = logger.level
        logger.setLevel(logging.CRITICAL)  # its warnings repeat the one line raised below
        setting = f"RAG_{self._task.upper()}"
        try:
            yield
        except Exception as error:  # the HTTP client's errors share no base with the hub's
            if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
                raise ModelError(
                    f"The model hub has no {self._task} {self.name} that you may read. "
                    f"Check the name in {setting}, or set HF_TOKEN for a private model."
                ) from error
            raise ModelError(
                f"Cannot download the {self._task} {self.name} ({one_line(error)}). Its first use "
                f"needs the network: connect and try again, or set {setting} to a model's folder."
            ) from error
        finally:
            logger.setLevel(level)
