"""What the tabs share: the library in use, who is asking, and what they have kept."""

from pathlib import Path
from typing import TYPE_CHECKING

import rag
from rag.interface import library_in_use, store_of, warm_up
from rag.settings import Settings, data_folder
from ui.web.access import Access
from ui.web.conversations import ANONYMOUS, Conversations
from ui.web.guard import visitor_of
from ui.web.importer import Importer

if TYPE_CHECKING:
    import gradio as gr

    from rag.answering.topics import Topic
    from rag.library.store import Store


class Workspace:
    def __init__(
        self, library: rag.Library | Path | None, access: Access, folder: Path | None = None
    ) -> None:
        """`folder` keeps the conversations. By default it is the user's data folder."""
        self.access = access
        self.settings = Settings.load()
        self.importer = Importer(access)
        self._chosen = library
        # Conversations belong to the user's own library, so they outlast the starter.
        path = library.path if isinstance(library, rag.Library) else library
        home = path or self.settings.library or data_folder() / "library"
        self.conversations = Conversations((folder or data_folder()) / "conversations.sqlite", home)

    @property
    def library(self) -> rag.Library:
        """Looked up on every use: `rag add` in a terminal ends the starter's turn."""
        return library_in_use(self._chosen)

    @property
    def store(self) -> "Store":
        return store_of(self.library)

    def own_library(self) -> rag.Library:
        """Where uploads go, which is never the starter."""
        if not self.library.is_starter:
            return self.library
        with rag.Library() as own:
            return library_in_use(own.path)

    def warm_up(self) -> None:
        warm_up(self.library)
        if (self.store.pending() or self.store.unread_files()) and not self.access.read_only:
            self.importer.finish_pending(self.library)

    def user(self, request: "gr.Request") -> str:
        """The owner of marks and conversations. "" is the one user of a private chat."""
        if self.access.anonymous:
            return ANONYMOUS + visitor_of(dict(request.cookies))
        if self.access.logins and not request.username:
            raise rag.InputError("You are signed out. Reload the page and sign in.")
        return request.username or ""

    def shortlist(self, user: str) -> list[str]:
        return [id_ for id_, mark in self.store.marks(user).items() if mark.state == "keep"]

    def topics(self) -> list["Topic"]:
        return self.library.topics()

    def topic(self, label: str) -> "Topic":
        for topic in self.topics():
            if topic.label == label:
                return topic
        raise rag.InputError("The topics changed with the library. Choose one again on the map.")
