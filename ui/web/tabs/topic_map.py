"""The library as a map of topics."""

import json
from functools import lru_cache

import gradio as gr

from rag.library.store import Store
from rag.text.formulas import plain
from ui.web.events import on, panel, scripted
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

    def connect(self) -> None:
        on([self._tab.select], self._draw, outputs=[self._map, self._topics], concurrency_limit=1)
        on([self._map.choose], self._choose, outputs=[self._topics])

    def _draw(self) -> tuple[str, str]:
        store, topics = self._workspace.store, self._workspace.topics()
        points = _points(store, store.revision())
        drawn = [
            {"label": t.label, "points": [points[id_] for id_ in t.paper_ids if id_ in points]}
            for t in topics
        ]
        # As one string, which the browser's reactive state need not walk through.
        data = json.dumps(drawn, separators=(",", ":"), ensure_ascii=False)
        return data, render("topics", topics=topics)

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
def _points(store: Store, revision: int) -> dict[str, tuple[float, float, str, str]]:
    from rag.answering.topics import layout

    places = layout(store)
    return {
        paper.id: (
            round(float(places[paper.id][0]), 4),
            round(float(places[paper.id][1]), 4),
            paper.id,
            plain(paper.title) + (" (derived label)" if paper.title_derived else ""),
        )
        for paper in store
        if paper.id in places
    }
