"""Checking the user's own text against the abstracts."""

from collections.abc import Iterator

import gradio as gr

import rag
from ui.web import limits
from ui.web.api import ANSWERING
from ui.web.events import on, panel
from ui.web.markup import render
from ui.web.workspace import Workspace


class DraftTab:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        with gr.Tab("Check a draft", id="draft"), gr.Row(elem_id="draft"):
            with gr.Column(elem_id="editor"):
                self._text = gr.Textbox(
                    elem_id="text",
                    label="Your draft",
                    placeholder="Paste a paragraph that says what papers found…",
                    lines=10,
                    max_lines=22,
                )
                with gr.Row(elem_classes="filters"):
                    self._only_shortlist = gr.Checkbox(
                        label="Only against my shortlist",
                        container=False,
                        visible=not workspace.access.anonymous,
                        elem_classes="filter",
                    )
                    self._button = gr.Button("Check", variant="primary", size="md", scale=0)
            self._verdicts = panel("verdicts", render("verdicts", check=None))

    def connect(self) -> None:
        inputs = [self._text, self._only_shortlist]
        on([self._button.click], self._check, inputs, [self._verdicts], **ANSWERING)

    def _check(self, request: gr.Request, text: str, only_shortlist: bool) -> Iterator[str]:
        workspace = self._workspace
        text = limits.limited(text, limits.DRAFT_CHARACTERS, "draft")
        papers = None
        if only_shortlist:
            papers = workspace.store.get(workspace.shortlist(workspace.user(request)))
            if not papers:
                raise rag.InputError("Your shortlist is empty. Shortlist some papers first.")
        yield render("working", doing="Checking each sentence")
        try:
            check = rag.check(text, papers, library=workspace.library)
        except Exception:
            yield render("verdicts", check=None)
            raise
        yield render("verdicts", check=check)
