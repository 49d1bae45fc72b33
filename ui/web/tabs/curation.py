"""Every handler that changes the library. A read-only chat connects none of them."""

from pathlib import Path
from typing import Any

import gradio as gr

import rag
from ui.web import limits
from ui.web.events import Updates, command, on
from ui.web.markup import render
from ui.web.tabs.papers import PapersTab
from ui.web.workspace import Workspace


class Curation:
    def __init__(self, workspace: Workspace, bridge: gr.HTML, papers: PapersTab) -> None:
        self._workspace, self._bridge, self._papers = workspace, bridge, papers

    def connect(self, page: gr.Blocks) -> None:
        bridge, papers = self._bridge, self._papers
        in_turn: dict[str, Any] = {"trigger_mode": "multiple", "concurrency_limit": 1}
        on([papers.upload.upload], self._add, [papers.upload], [papers.upload, bridge], **in_turn)
        on([page.load, bridge.pulse], self._report, outputs=[papers.report])
        on([bridge.mark], self._mark, outputs=[bridge, papers.shortlist], **in_turn)
        on([bridge.discard], self._remove, outputs=[bridge], **in_turn)

    def _add(self, request: gr.Request, uploads: list[str] | None) -> Updates:
        workspace = self._workspace
        if uploads:
            files = [Path(upload) for upload in uploads]
            workspace.importer.add(workspace.own_library(), files, workspace.user(request))
        return {self._papers.upload: None, self._bridge: command("refresh")}

    def _report(self, request: gr.Request) -> str:
        return render("report", jobs=self._workspace.importer.latest(self._workspace.user(request)))

    def _mark(self, request: gr.Request, event: gr.EventData) -> Updates:
        """The event holds a new state or a new note; the other stays as it was."""
        user, store = self._workspace.user(request), self._workspace.store
        paper = self._paper(event)
        old = store.marks(user).get(paper.id)
        state = getattr(event, "state", old.state if old else None) or None
        if state not in ("keep", "skip", "read", None):
            raise rag.InputError("A paper can be marked keep, skip or read.")
        note = getattr(event, "note", old.note if old else "")
        store.mark(paper.id, state, limits.limited(note, limits.NOTE_CHARACTERS, "note"), user)
        return {
            self._bridge: command("marked", paper=paper.id, state=state),
            self._papers.shortlist: self._papers.shortlist_tools(user),
        }

    def _remove(self, event: gr.EventData) -> dict[str, object]:
        library = self._workspace.library
        if library.is_starter:
            raise rag.InputError("The starter library stays whole. Add papers to replace it.")
        library.remove(self._paper(event).id)
        return command("refresh")

    def _paper(self, event: gr.EventData) -> rag.Paper:
        """Only an id will do: `remove` would also take the name of a file on the server."""
        papers = self._workspace.store.get([str(event.paper)])
        if not papers:
            raise rag.InputError("That paper is no longer in the library. Add it again first.")
        return papers[0]
