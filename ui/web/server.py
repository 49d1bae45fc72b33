"""The page and the API as one web application."""

import socket
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import gradio as gr
import uvicorn
from fastapi import FastAPI
from starlette.types import ASGIApp

from ui.web import limits
from ui.web.address import listen, url_of
from ui.web.guard import Guard
from ui.web.page import build_page
from ui.web.theme import STATIC, theme
from ui.web.workspace import Workspace


def create_app(workspace: Workspace) -> ASGIApp:
    access = workspace.access
    page = build_page(workspace)
    page.queue(api_open=False, max_size=limits.WAITING_REQUESTS, default_concurrency_limit=8)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The 'favicon_path'")
        app = gr.mount_gradio_app(
            FastAPI(openapi_url=None),
            page,
            path="",
            auth=access.admits if access.logins else None,
            auth_message="Sign in to ask this library’s abstracts.",
            max_file_size=limits.FILE_BYTES,
            show_error=False,
            run_history=False,
            enable_monitoring=False,
            mcp_server=False,
            ssr_mode=False,
            pwa=False,
            footer_links=[],
            theme=theme(),
            head=_styles(),
            favicon_path=str(STATIC / "icon.svg"),
        )
    return Guard(app, access)


def _styles() -> str:
    """In the head, because Gradio rewrites the selectors of what it is given as `css`."""
    sheets = (path.read_text(encoding="utf-8") for path in sorted(STATIC.glob("*.css")))
    return f"<style>{''.join(sheets)}</style>"


class Server(uvicorn.Server):
    def __init__(self, workspace: Workspace, on_ready: Callable[[], None]) -> None:
        super().__init__(
            uvicorn.Config(
                create_app(workspace),
                log_level="warning",
                ws="none",
                server_header=False,
                timeout_keep_alive=75,
                timeout_graceful_shutdown=2,
            )
        )
        self._workspace = workspace
        self._on_ready = on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await super().shutdown(sockets)
        self._workspace.importer.stop()


def serve(workspace: Workspace, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    """Returns when the user presses Ctrl-C."""
    try:
        Server(workspace, on_ready).run([listener])
    except KeyboardInterrupt:
        return


@contextmanager
def serving(workspace: Workspace, port: int = 0) -> Iterator[str]:
    """Serve on loopback from a thread, and give the chat's URL."""
    server = Server(workspace, lambda: None)
    with listen("127.0.0.1", port) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield url_of(listener)
        finally:
            server.should_exit = True
            thread.join()
