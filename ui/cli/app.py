"""The `rag` command: its sub-commands, and one line in place of a traceback."""

import io
import sys

import typer

from rag.errors import RagError
from ui.cli import ask, evaluate, papers
from ui.cli.console import tell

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
