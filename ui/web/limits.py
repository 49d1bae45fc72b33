"""What the server accepts. docs/sharing.md lists these."""

from rag.errors import InputError

FILE_BYTES = 200 * 2**20
UPLOAD_BYTES = 500 * 2**20
REQUEST_BYTES = 2**20
DRAFT_CHARACTERS = 10_000
NOTE_CHARACTERS = 2_000
INTERESTS_CHARACTERS = 4_000
FILTER_CHARACTERS = 300
SEARCH_HITS = 100
HISTORY_QUESTIONS = 10
WAITING_REQUESTS = 256
ANSWERS_AT_ONCE = 4
FAILED_LOGINS_A_MINUTE = 10
ANONYMOUS_TURNS = 5_000


def limited(text: object, limit: int, name: str) -> str:
    """A client may send anything, whatever the page allows."""
    if text is None:
        return ""
    if not isinstance(text, str):
        raise InputError(f"The {name} is not text. Send a string.")
    if len(text) > limit:
        raise InputError(f"The {name} has {len(text):,} characters. Shorten it to {limit:,}.")
    return text.encode(errors="replace").decode().strip()
