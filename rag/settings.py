"""Settings: from arguments, then the environment, then `.env` in the working folder."""

import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from rag.errors import InputError

APP_NAME = "abstract-rag"
DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each field is read from `RAG_<FIELD>`; `.env.example` says what each does."""

    library: Path | None = None
    models: Path | None = None
    embedder: str | None = None  # None: the one the library was built with, or the default
    embedder_url: str | None = None
    embedder_key: str | None = field(default=None, repr=False)
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    entailment: str = "cross-encoder/nli-deberta-v3-xsmall"
    reader: str = "deepset/tinyroberta-squad2"
    llm_model: str | None = None
    llm_url: str | None = None
    llm_key: str | None = field(default=None, repr=False)
    llm_window: int = 4096
    llm_timeout: int = 120
    show_withheld: bool = False
    chroma_url: str | None = None
    chroma_token: str | None = field(default=None, repr=False)
    users: str | None = field(default=None, repr=False)

    @classmethod
    def load(cls, **arguments: Any) -> "Settings":
        """An argument of None is left out; an empty one turns its setting back to the default."""
        variables = environment()
        values = {}
        for setting in fields(cls):
            name = f"RAG_{setting.name.upper()}"
            given = arguments.get(setting.name)
            value = variables.get(name) if given is None else given
            if value is not None and str(value).strip():
                values[setting.name] = _parse(name, str(value).strip(), setting.type)
        return cls(**values)

    @property
    def models_folder(self) -> Path:
        from platformdirs import user_cache_path

        return self.models or user_cache_path(APP_NAME, appauthor=False) / "models"


def data_folder() -> Path:
    """Holds the default library and the starter library."""
    from platformdirs import user_data_path

    return user_data_path(APP_NAME, appauthor=False)


def environment() -> dict[str, str]:
    """The process's variables over those of `.env`. Neither is changed."""
    from dotenv import dotenv_values

    try:
        stored = dotenv_values(".env", encoding="utf-8-sig") if Path(".env").is_file() else {}
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read .env ({error}). Save it as readable UTF-8 text.") from error
    return {**{name: value for name, value in stored.items() if value}, **os.environ}


def _parse(name: str, text: str, kind: object) -> Any:
    if kind is int:
        if not text.isdecimal() or int(text) == 0:
            raise InputError(f"{name} is {text!r}. Set it to a whole number above 0.")
        return int(text)
    if kind is bool:
        if text.lower() not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
            raise InputError(f"{name} is {text!r}. Set it to true or false.")
        return text.lower() in ("1", "true", "yes", "on")
    return Path(text).expanduser() if kind == Path | None else text
