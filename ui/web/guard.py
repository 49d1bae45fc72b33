"""The checks that a request passes before Gradio sees it."""

import hashlib
import json
import re
import secrets
import time
from collections import deque
from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ui.web import limits
from ui.web.access import Access, is_loopback

# Gradio has many more routes: some serve files, relay URLs or replay what a session saw.
_ROUTES = re.compile(
    r"/(|config|login|logout|theme\.css|favicon\.ico|manifest\.json|pwa_icon|robots\.txt"
    r"|(assets|static|svelte)/.+"
    r"|gradio_api/(info|app_id|queue/(join|data)|cancel|reset|heartbeat/[\w-]+"
    r"|call/(v2/)?(ask|search)(/\w+)?))/?"
)
_UPLOAD_ROUTES = re.compile(r"/gradio_api/upload(_progress)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'self'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_COOKIE = "rag-visitor"
_COOKIE_SECONDS = 365 * 24 * 3600
_URL = re.compile(r"\s*[a-z][a-z0-9+.-]+:", re.IGNORECASE)


class _Refused(Exception):
    def __init__(self, status: int, reason: str) -> None:
        self.response = PlainTextResponse(reason, status, _HEADERS)


def visitor_of(cookies: dict[str, str]) -> str:
    """A name for an anonymous visitor from which their cookie cannot be recovered."""
    token = cookies.get(_COOKIE) or secrets.token_urlsafe()
    return hashlib.sha256(token.encode()).hexdigest()[:32]


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access
        self._login_attempts: deque[tuple[float, str]] = deque()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["type"] == "http":
            request = Request(scope, receive)
            try:
                self._check_sender(request)
                self._check_route(scope["path"])
                if request.method not in ("GET", "HEAD"):
                    receive = await _checked_body(request)
                attempt = self._count_login(request)
            except _Refused as refusal:
                await refusal.response(scope, receive, send)
            else:
                await self._app(scope, receive, self._with_headers(request, send, attempt))

    def _check_sender(self, request: Request) -> None:
        host = request.headers.get("host", "").lower()
        # Any site can point its own name at 127.0.0.1, and so become our origin.
        if self._access.local and not is_loopback(_host_name(host)):
            raise _Refused(403, "This chat answers only at localhost.")
        origin = request.headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise _Refused(403, "This chat takes no requests from other sites.")

    def _check_route(self, path: str) -> None:
        may_upload = not self._access.read_only and _UPLOAD_ROUTES.fullmatch(path)
        if not (may_upload or _ROUTES.fullmatch(path)):
            raise _Refused(403, "This chat does not serve that address.")

    def _count_login(self, request: Request) -> tuple[float, str] | None:
        """An attempt counts as failed until it succeeds, so that parallel guesses count too."""
        if request.scope["path"].rstrip("/") != "/login":
            return None
        attempts, now = self._login_attempts, time.monotonic()
        while attempts and attempts[0][0] < now - 60:
            attempts.popleft()
        client = request.client.host if request.client else ""
        if sum(sender == client for _, sender in attempts) >= limits.FAILED_LOGINS_A_MINUTE:
            raise _Refused(429, "Too many failed logins. Try again in a minute.")
        attempts.append((now, client))
        return now, client

    def _with_headers(
        self, request: Request, send: Send, attempt: tuple[float, str] | None
    ) -> Send:
        is_new = self._access.anonymous and _COOKIE not in request.cookies

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if is_new and request.scope["path"] in ("/", "/config"):
                    headers.append(
                        "Set-Cookie",
                        f"{_COOKIE}={secrets.token_urlsafe()}; Path=/; "
                        f"Max-Age={_COOKIE_SECONDS}; HttpOnly; SameSite=Lax",
                    )
                if attempt and message["status"] < 400 and attempt in self._login_attempts:
                    self._login_attempts.remove(attempt)
            await send(message)

        return sending


def _host_name(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


async def _checked_body(request: Request) -> Receive:
    if _UPLOAD_ROUTES.fullmatch(request.scope["path"]):
        length = request.headers.get("content-length", "")
        if not length.isdecimal() or "transfer-encoding" in request.headers:
            raise _Refused(411, "An upload must state its length.")
        if int(length) > limits.UPLOAD_BYTES:
            raise _Refused(413, f"Upload at most {limits.UPLOAD_BYTES >> 20} MB at a time.")
        return request.receive

    body = b""
    async for piece in request.stream():
        body += piece
        if len(body) > limits.REQUEST_BYTES:
            raise _Refused(413, f"A request may hold at most {limits.REQUEST_BYTES >> 20} MB.")
    if request.scope["path"].startswith("/gradio_api/"):
        try:
            json.loads(body, object_hook=_refuse_remote_file)
        except (ValueError, RecursionError) as error:
            raise _Refused(400, "The request is not JSON.") from error
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await request.receive()

    return replay


def _refuse_remote_file(item: dict[str, Any]) -> None:
    """Gradio would download a "file" whose path is a URL."""
    if _URL.match(str(item.get("path", ""))):
        raise _Refused(400, "Upload the file itself: this chat fetches no URL.")
