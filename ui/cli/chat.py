"""`rag`: the chat in a browser."""

import sys
from typing import Annotated

import typer

from ui.cli.console import LibraryOption, tell

HostOption = Annotated[
    str,
    typer.Option(
        "--host",
        metavar="ADDRESS",
        help="The address to listen on. One that others can reach needs RAG_USERS or --read-only.",
    ),
]
PortOption = Annotated[
    int | None,
    typer.Option(
        "--port",
        metavar="PORT",
        help="The port to listen on; 0 takes any free one.",
        show_default="GRADIO_SERVER_PORT, or 7860",
    ),
]
ReadOnlyOption = Annotated[
    bool, typer.Option("--read-only", help="Let nobody add, remove or mark papers.")
]
BrowserOption = Annotated[
    bool, typer.Option("--browser/--no-browser", help="Open the chat in a browser.")
]


def chat(
    library: LibraryOption = None,
    host: HostOption = "127.0.0.1",
    port: PortOption = None,
    read_only: ReadOnlyOption = False,
    browser: BrowserOption = True,
) -> None:
    """Open the chat."""
    from rag.settings import Settings
    from ui.web.access import Access
    from ui.web.address import listen, open_browser, url_of

    # Whatever can be refused is refused before the models and Gradio are loaded.
    access = Access.of(host, Settings.load().users, read_only)
    with listen(host, port) as listener:
        if sys.stderr.isatty():
            tell("Loading the library and the models…")

        from ui.web.workspace import Workspace

        workspace = Workspace(library, access)
        workspace.warm_up()

        from ui.web.server import serve

        def announce() -> None:
            tell(f"The chat is at {url_of(listener)} (Ctrl-C stops it).")
            if browser:
                open_browser(url_of(listener))

        serve(workspace, listener, announce)
