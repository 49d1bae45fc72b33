"""Connecting handlers to the page."""

import base64
import inspect
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from html import escape
from typing import Any

import gradio as gr

from rag.errors import RagError
from ui.web.access import Access
from ui.web.disclosure import error_for
from ui.web.theme import STATIC

Updates = dict[Any, Any]
_access: ContextVar[Access] = ContextVar("access")


@contextmanager
def connecting_for(access: Access) -> Iterator[None]:
    """Handlers are connected inside this, which says how much their errors may tell."""
    token = _access.set(access)
    try:
        yield
    finally:
        _access.reset(token)


def panel(elem_id: str, value: str = "", script: str | None = None) -> gr.HTML:
    """A place for our own HTML. Clicks inside it reach the server through the bridge."""
    return gr.HTML(value, elem_id=elem_id, js_on_load=script, apply_default_css=False)


def scripted(name: str, template: str = "") -> gr.HTML:
    """A component that runs static/<name>.js, which watches the component's value."""
    return gr.HTML(
        "",
        html_template=template,
        elem_id=name,
        js_on_load=(STATIC / f"{name}.js").read_text(encoding="utf-8"),
        apply_default_css=False,
    )


def command(name: str, **details: object) -> dict[str, object]:
    """A value for the bridge. The nonce makes it carry out the same command twice."""
    return {"name": name, "nonce": secrets.token_hex(4), **details}


def download(file_name: str, content: bytes) -> dict[str, object]:
    """Downloads travel in the reply, so the server need serve no file."""
    return command("save", file=file_name, content=base64.b64encode(content).decode())


def on(
    triggers: Sequence[Callable[..., Any]],
    handler: Callable[..., Any],
    inputs: Sequence[Any] = (),
    outputs: Sequence[Any] = (),
    **options: Any,
) -> list[Any]:
    """Private events are hidden from API clients but can still be called: trust no input."""
    options = {"show_progress": "hidden", "trigger_mode": "always_last", **options}
    # A gr.Error's message is shown as HTML.
    handler = reporting_errors(handler, escape)
    return [
        trigger(handler, list(inputs), list(outputs), api_visibility="private", **options)
        for trigger in triggers
    ]


def reporting_errors(
    handler: Callable[..., Any], as_message: Callable[[str], str] = str
) -> Callable[..., Any]:
    """Tell the client what it may know of a RagError. Any other error stays in the log."""
    access = _access.get()

    @contextmanager
    def reported() -> Iterator[None]:
        try:
            yield
        except RagError as error:
            raise gr.Error(as_message(error_for(access, error)), print_exception=False) from None

    @wraps(handler)
    def streaming(*arguments: Any) -> Iterator[Any]:
        with reported():
            yield from handler(*arguments)

    @wraps(handler)
    def returning(*arguments: Any) -> Any:
        with reported():
            return handler(*arguments)

    return streaming if inspect.isgeneratorfunction(handler) else returning
