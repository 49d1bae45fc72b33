"""The library as a map of topics."""

import json
from functools import lru_cache

import gradio as gr

from rag.library.store import Store
from rag.paper import Paper
from rag.text.formulas import plain
from ui.web.events import Updates, on, panel, scripted
from ui.web.markup import render
from ui.web.workspace import Workspace

_LISTED = 20


class MapTab:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._tab = gr.Tab("Map", id="map", render_children=True)
        with self._tab, gr.Row(elem_id="atlas"):
            self._map = scripted("map", render("map"))
            self._topics = panel("topics")
            self._drawn = gr.Textbox(visible=False)

    def connect(self) -> None:
        view = [self._map, self._topics, self._drawn]
        on([self._tab.select], self._draw, [self._drawn], view, concurrency_limit=1)
        on([self._map.choose], self._choose, outputs=[self._topics])

    def _draw(self, drawn: str) -> Updates:
        store = self._workspace.store
        revision = store.revision()
        stamp = f"{self._workspace.library.is_starter} {len(store)} {revision}"
        updates: Updates = {self._topics: render("topics", topics=self._workspace.topics())}
        if stamp != drawn:  # the dots of a large library take megabytes
            updates |= {self._map: _dots(store, revision), self._drawn: stamp}
        return updates

    def _choose(self, request: gr.Request, event: gr.EventData) -> str:
        workspace = self._workspace
        if not (label := getattr(event, "topic", "")):
            return render("topics", topics=workspace.topics())
        topic = workspace.topic(label)
        clicked = [str(event.paper)] if getattr(event, "paper", "") else []
        ids = [*clicked, *(paper.id for paper in topic.typical), *topic.paper_ids[:_LISTED]]
        return render(
            "topic",
            topic=topic,
            papers=workspace.store.get(list(dict.fromkeys(ids))[:_LISTED]),
            clicked=clicked,
            marks=workspace.store.marks(workspace.user(request)),
            access=workspace.access,
        )


@lru_cache(maxsize=1)
def _dots(store: Store, revision: int) -> str:
    """As one string of JSON, which the browser's reactive state need not walk through."""
    from rag.answering.topics import find_topics, layout

    places = layout(store)

    def dot(paper: Paper) -> list[float | str]:
        title = plain(paper.title) + (" (derived label)" if paper.title_derived else "")
        return [*(round(place, 4) for place in places[paper.id]), paper.id, title]

    topics = [
        {"label": t.label, "points": [dot(p) for p in store.get(t.paper_ids) if p.id in places]}
        for t in find_topics(store)
    ]
    return json.dumps(topics, separators=(",", ":"), ensure_ascii=False)
