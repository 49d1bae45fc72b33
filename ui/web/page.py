"""The page: a header over four tabs."""

import gradio as gr

from rag.interface import store_of
from rag.starter import STARTER_NOTICE
from ui.web.api import add_api
from ui.web.events import connecting_for, on, panel, scripted
from ui.web.markup import render
from ui.web.tabs.chat import ChatTab
from ui.web.tabs.curation import Curation
from ui.web.tabs.draft import DraftTab
from ui.web.tabs.papers import PapersTab
from ui.web.tabs.topic_map import MapTab
from ui.web.workspace import Workspace

_HOUR = 3600


def build_page(workspace: Workspace) -> gr.Blocks:
    def status(request: gr.Request) -> str:
        library = workspace.library
        return render(
            "header",
            library=library,
            pending=store_of(library).pending(),
            revision=store_of(library).revision(),
            importing=workspace.importer.running,
            llm=workspace.settings.llm_model,
            access=workspace.access,
            name=request.username,
            starter_notice=STARTER_NOTICE,
        )

    page = gr.Blocks(
        title="abstract-rag", analytics_enabled=False, fill_width=True, delete_cache=(_HOUR, _HOUR)
    )
    with page, connecting_for(workspace.access):
        bridge = scripted("bridge")
        header = panel("header")
        with gr.Tabs(elem_id="tabs") as tabs:
            chat = ChatTab(workspace, bridge, tabs)
            papers = PapersTab(workspace, bridge, tabs)
            topic_map = MapTab(workspace)
            draft = DraftTab(workspace)

        on([page.load, bridge.pulse], status, outputs=[header])
        chat.connect(page)
        papers.connect()
        topic_map.connect()
        draft.connect()
        if not workspace.access.read_only:
            Curation(workspace, bridge, papers).connect(page)
        add_api(workspace)
    return page
