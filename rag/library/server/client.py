"""Chroma's HTTP interface. Its own client has no timeouts, and waits for ever on a hung server."""

import json
import time
from typing import Any

import httpx

from rag.errors import InputError, LibraryError

QUICK_SECONDS = 5.0  # for requests that cost the server nothing; every exchange starts with one
BULK_SECONDS = 30.0
_COLLECTIONS = "/api/v2/tenants/default_tenant/databases/default_database/collections"


class MissingCollectionError(LibraryError):
    pass


class ChromaClient:
    def __init__(self, url: str, token: str | None) -> None:
        try:
            parsed = httpx.URL(url)
        except httpx.InvalidURL:
            parsed = httpx.URL()
        if parsed.scheme not in ("http", "https") or not parsed.host:
            raise InputError("RAG_CHROMA_URL is not a URL. Write it like http://127.0.0.1:8000.")
        if token and not (token.isascii() and token.isprintable()):
            raise InputError("RAG_CHROMA_TOKEN has characters that no token has. Copy it again.")
        path = parsed.path.rstrip("/").removesuffix("/api/v2")
        self.url = f"{parsed.scheme}://{parsed.netloc.decode()}{path}"  # without any password
        self._auth = (parsed.username, parsed.password) if parsed.username else None
        self._headers = (
            {"Authorization": f"Bearer {token}", "X-Chroma-Token": token} if token else {}
        )
        self._http: httpx.Client | None = None

    def find(self, name: str) -> str | None:
        """The collection's id, if there is one of that name."""
        try:
            return str(self._field(self._request("GET", f"/{name}"), "id"))
        except MissingCollectionError:
            return None

    def create(self, name: str, configuration: dict[str, Any] | None = None) -> str:
        body = {"name": name, "configuration": configuration, "get_or_create": True}
        return str(self._field(self._request("POST", "", body, BULK_SECONDS), "id"))

    def drop(self, name: str) -> None:
        if self.find(name):
            self._request("DELETE", f"/{name}", seconds=BULK_SECONDS)

    def count(self, collection: str) -> int:
        return int(self._request("GET", f"/{collection}/count", seconds=BULK_SECONDS))

    def ids(self, collection: str) -> list[str]:
        reply = self._request("POST", f"/{collection}/get", {"include": []}, BULK_SECONDS)
        return list(self._field(reply, "ids"))

    def get(self, collection: str, ids: list[str], part: str) -> dict[str, Any]:
        """The "documents" or "embeddings" of those ids that exist."""
        if not ids:
            return {}
        seconds = QUICK_SECONDS if len(ids) == 1 else BULK_SECONDS
        reply = self._request(
            "POST", f"/{collection}/get", {"ids": ids, "include": [part]}, seconds
        )
        return dict(zip(self._field(reply, "ids"), self._field(reply, part), strict=True))

    def upsert(
        self,
        collection: str,
        ids: list[str],
        embeddings: list[list[float]],
        documents: list[str] | None = None,
    ) -> None:
        if ids:
            body = {"ids": ids, "embeddings": embeddings, "documents": documents}
            self._request("POST", f"/{collection}/upsert", body, BULK_SECONDS)

    def delete(self, collection: str, ids: list[str]) -> None:
        if ids:
            self._request("POST", f"/{collection}/delete", {"ids": ids}, BULK_SECONDS)

    def nearest(self, collection: str, vector: list[float], count: int) -> list[str]:
        body = {"query_embeddings": [vector], "n_results": count, "include": []}
        reply = self._request("POST", f"/{collection}/query", body, 2 * QUICK_SECONDS)
        return list(self._field(reply, "ids")[0])

    def close(self) -> None:
        http, self._http = self._http, None
        if http:
            http.close()

    def _request(
        self, method: str, path: str, body: object = None, seconds: float | None = None
    ) -> Any:
        seconds = seconds or QUICK_SECONDS
        deadline = time.monotonic() + seconds
        content = bytearray()
        try:
            http = self._http = self._http or httpx.Client(headers=self._headers, auth=self._auth)
            address = self.url + _COLLECTIONS + path
            with http.stream(method, address, json=body, timeout=seconds) as response:
                for piece in response.iter_bytes():
                    content += piece
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("the reply never ends")
        except httpx.TimeoutException as error:
            raise LibraryError(
                f"The Chroma server at {self.url} did not answer within {seconds:g} s. "
                "Check that it is running, or unset RAG_CHROMA_URL."
            ) from error
        except (httpx.HTTPError, OSError) as error:
            remedy = "Start it, or correct RAG_CHROMA_URL."
            if "CERTIFICATE" in str(error):
                remedy = "To trust a private certificate, name its file in SSL_CERT_FILE."
            raise LibraryError(
                f"Cannot reach the Chroma server at {self.url} ({error}). {remedy}"
            ) from error
        return self._parsed(response.status_code, bytes(content))

    def _parsed(self, status: int, content: bytes) -> Any:
        if status in (401, 403):
            raise LibraryError(
                f"The Chroma server at {self.url} refused access (HTTP {status}). "
                "Set RAG_CHROMA_TOKEN to a token that it accepts."
            )
        try:
            reply = json.loads(content)
        except ValueError:
            raise self._not_chroma(f"HTTP {status}") from None
        if status < 300:
            return reply
        message = " ".join(str(self._field(reply, "message")).split())[:200]
        missing = status == 404 and reply.get("error") == "NotFoundError"
        raise (MissingCollectionError if missing else LibraryError)(
            f"The Chroma server at {self.url} failed with HTTP {status} ({message}). "
            "See its log, then try again."
        )

    def _field(self, reply: Any, name: str) -> Any:
        if not isinstance(reply, dict) or reply.get(name) is None:
            raise self._not_chroma(f"no {name!r} in its reply")
        return reply[name]

    def _not_chroma(self, sign: str) -> LibraryError:
        return LibraryError(
            f"{self.url} does not answer like a Chroma server ({sign}). "
            "Check RAG_CHROMA_URL, and that Chroma 1.0 or later is running there."
        )
