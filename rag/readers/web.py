"""Fetch a file that the user named by its address."""

import re
import time
from pathlib import Path
from urllib.parse import unquote, urlsplit

from rag.errors import InputError
from rag.readers import limits

_SILENCE_SECONDS = 30
_TOTAL_SECONDS = 1800


def download(url: str, folder: str | Path) -> Path:
    """Save an http(s) address in `folder`, under the name that it ends in."""
    import httpx

    if not re.match(r"https?://", url, re.IGNORECASE):
        raise InputError(f"Cannot download {url!r}. Give an address that starts with http(s)://.")
    shown = re.sub(r"//[^/]*@", "//", url)  # a password stays out of messages
    try:
        name = re.sub(r"[^\w.-]", "_", unquote(urlsplit(url).path).rstrip("/").rpartition("/")[2])
        path = Path(folder) / (name.lstrip(".")[-60:] or "download")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            _fetch(url, path)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
    except InputError as error:
        raise InputError(f"Cannot download {shown}: {error}") from error
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        cause = str(error) or type(error).__name__
        raise InputError(
            f"Cannot download {shown} ({cause}). Check the address and your connection."
        ) from error
    return path


def _fetch(url: str, path: Path) -> None:
    import httpx

    deadline = time.monotonic() + _TOTAL_SECONDS
    with httpx.stream("GET", url, follow_redirects=True, timeout=_SILENCE_SECONDS) as response:
        if not response.is_success:
            raise InputError(f"the server answered {response.status_code}. Check the address.")
        limits.check_size(int(response.headers.get("content-length", 0)))
        with path.open("wb") as file:
            for piece in response.iter_bytes():
                limits.check_size(file.tell() + len(piece))
                if time.monotonic() > deadline:
                    raise InputError("the server is too slow. Save the file with a browser.")
                file.write(piece)
