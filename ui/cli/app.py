"""The `rag` command: its sub-commands, and one line in place of a traceback."""

import io
import sys

import typer

from rag.errors import InputError, RagError
from ui.cli import ask, chat, doctor, evaluate, papers
from ui.cli.console import LibraryOption, tell

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(ask.ask)
app.command()(ask.search)
app.command()(papers.add)
app.command()(papers.remove)
app.command("list")(papers.list_papers)
app.command()(papers.export)
app.command()(ask.check)
app.command()(ask.related_work)
app.command()(papers.reindex)
app.add_typer(evaluate.app, name="eval")
app.command()(doctor.doctor)


@app.callback(invoke_without_command=True)
def _chat_by_default(
    context: typer.Context,
    library: LibraryOption = None,
    host: chat.HostOption = "127.0.0.1",
    port: chat.PortOption = None,
    read_only: chat.ReadOnlyOption = False,
    browser: chat.BrowserOption = True,
) -> None:
    """Ask questions about paper abstracts. With no command, this opens the chat."""
    if context.invoked_subcommand is None:
        chat.chat(library, host, port, read_only, browser)
    elif library is not None:
        raise InputError(f"Put --library after the command: rag {context.invoked_subcommand} ...")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may lack a paper's letters
    try:
        app(prog_name="rag")
    except RagError as error:
        tell(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        tell(f"Error: {error.strerror or error}{place}. Check the path, its rights and free space.")
        sys.exit(1)
