"""Searching and browsing the library."""

from typing import Any

import gradio as gr

import rag
from rag.interface import MAX_QUESTION_LENGTH
from ui.web import limits
from ui.web.events import Updates, download, on, panel
from ui.web.filter_bar import FilterBar, read_filters
from ui.web.listing import EVERY, SHOWN, Query, caption, listed
from ui.web.markup import render
from ui.web.workspace import Workspace

_PAGE_SIZE = 25
_ENDINGS = {"bibtex": "bib", "ris": "ris", "csv": "csv", "jsonl": "jsonl"}


class PapersTab:
    def __init__(self, workspace: Workspace, bridge: gr.HTML, tabs: gr.Tabs) -> None:
        self._workspace, self._bridge, self._tabs = workspace, bridge, tabs
        access = workspace.access
        self._tab = gr.Tab("Papers", id="papers", render_children=True)
        with self._tab, gr.Row(elem_id="papers"):
            self._within = gr.Textbox(visible=False)
            self._page = gr.Number(0, precision=0, visible=False)
            with gr.Column(elem_id="browser"):
                self._words = gr.Textbox(
                    elem_id="search",
                    label="Search",
                    show_label=False,
                    placeholder="Search titles and abstracts…",
                    max_lines=1,
                    submit_btn="Search",
                )
                with gr.Row(elem_classes="filters"):
                    self._filters = FilterBar()
                    self._shown = gr.Dropdown(
                        [EVERY, *SHOWN],
                        label="Show",
                        container=False,
                        filterable=False,
                        min_width=104,
                        visible=not access.anonymous,
                        elem_classes="filter",
                    )
                self._list = panel("list")
            with gr.Column(elem_id="tools"):
                if not access.read_only:
                    panel("adding", render("adding"))
                    self.upload = gr.File(
                        elem_id="upload", file_count="multiple", label="Files", show_label=False
                    )
                    self.report = panel("report")
                self.shortlist = panel("shortlist")
                self._interests = gr.Textbox(
                    elem_id="interests",
                    label="Rank by my interests",
                    placeholder="Describe what you work on, one interest a line",
                    lines=3,
                )
                self._rank = gr.Button("Rank the list", size="sm", elem_id="rank")

    def connect(self) -> None:
        bridge, filters = self._bridge, self._filters
        query = [self._within, self._words, self._interests, self._shown, *filters.fields]
        view = [self._list, self._page, self.shortlist]
        edits = [self._words.submit, self._rank.click, self._shown.input, filters.author.submit]
        edits += [filters.venue.input, filters.year.input, filters.author.blur]
        on(edits, self._first_page, query, view)
        on([self._tab.select, bridge.changed], self._show, [self._page, *query], view)
        on([bridge.paginate], self._turn_to, query, view)
        on([bridge.browse], self._browse, outputs=[*view, *query, self._tabs])
        on([bridge.changed], self._refresh, outputs=filters.fields)
        on([bridge.export], self._export, outputs=[bridge])

    def shortlist_tools(self, user: str) -> str:
        if self._workspace.access.anonymous:
            return ""
        return render("shortlist", size=len(self._workspace.shortlist(user)))

    def _refresh(self) -> Updates:
        return self._filters.choices(self._workspace.store)

    def _first_page(self, request: gr.Request, *fields: Any) -> Updates:
        return self._show(request, 0, *fields)

    def _turn_to(self, request: gr.Request, event: gr.EventData, *fields: Any) -> Updates:
        return self._show(request, int(event.number), *fields)

    def _show(self, request: gr.Request, page: int, *fields: Any) -> Updates:
        within, words, interests, shown, *filters = fields
        query = Query(
            limits.limited(words, MAX_QUESTION_LENGTH, "search"),
            limits.limited(interests, limits.INTERESTS_CHARACTERS, "description"),
            read_filters(*filters),
            shown,
            within or "",
        )
        return self._view(self._workspace.user(request), query, page or 0)

    def _browse(self, request: gr.Request, event: gr.EventData) -> Updates:
        """Start afresh from a topic, a paper's neighbours, the shortlist or everything."""
        query = Query(within=getattr(event, "within", ""), shown=getattr(event, "shown", EVERY))
        return {
            **self._view(self._workspace.user(request), query, 0),
            **self._filters.cleared(),
            self._within: query.within,
            self._shown: query.shown,
            self._words: "",
            self._interests: "",
            self._tabs: gr.Tabs(selected="papers"),
        }

    def _view(self, user: str, query: Query, page: int) -> Updates:
        store = self._workspace.store
        ids = listed(self._workspace, query, user)
        last_page = max(0, len(ids) - 1) // _PAGE_SIZE
        page = min(max(page, 0), last_page)
        rows = render(
            "list",
            papers=store.get(ids[page * _PAGE_SIZE : (page + 1) * _PAGE_SIZE]),
            total=len(ids),
            page=page,
            last_page=last_page,
            query=query,
            narrowed=query != Query(),
            caption=caption(self._workspace, query.within),
            marks=store.marks(user),
            access=self._workspace.access,
            removable=not self._workspace.library.is_starter,
        )
        return {self._list: rows, self._page: page, self.shortlist: self.shortlist_tools(user)}

    def _export(self, request: gr.Request, event: gr.EventData) -> dict[str, object]:
        papers = self._workspace.store.get(self._workspace.shortlist(self._workspace.user(request)))
        if not papers:
            raise rag.InputError("Your shortlist is empty. Shortlist some papers first.")
        ending = _ENDINGS[event.format]
        text = self._workspace.library.export(event.format, papers)
        return download(f"shortlist.{ending}", text.encode())
