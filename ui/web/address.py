"""The socket that the chat listens on, and a browser pointed at it."""

import errno
import os
import socket
import sys
import threading
import webbrowser

from rag.errors import InputError
from rag.settings import environment

_DEFAULT_PORT = 7860


def listen(host: str, port: int | None) -> socket.socket:
    text = (environment().get("GRADIO_SERVER_PORT") or _DEFAULT_PORT) if port is None else port
    if not str(text).strip().isdecimal() or int(text) > 65535:
        name = "GRADIO_SERVER_PORT" if port is None else "--port"
        raise InputError(f"{name} is {text!r}. Give a port from 0 to 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, int(text)), family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message = f"Port {text} is in use. Stop what runs there, or choose another with --port."
        else:
            cause = str(error.strerror).partition(" (while")[0]
            message = f"Cannot listen on {host}, port {text} ({cause}). Check --host and --port."
        raise InputError(message) from error


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def open_browser(url: str) -> None:
    """Without a desktop, `webbrowser` would start a text browser over our terminal."""
    has_desktop = sys.platform in ("darwin", "win32") or any(
        os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    )
    if has_desktop:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
