"""One prompt, one reply."""

from rag.errors import LLMError
from rag.models.llm import LLM
from rag.models.llm_reply import START_OVER


def reply_to(llm: LLM, prompt: str, max_tokens: int) -> str:
    """Keeps a reply that is cut short or loops, as an ordinary client would."""
    reply = ""
    try:
        for piece in llm.stream([{"role": "user", "content": prompt}], max_tokens):
            reply = "" if piece == START_OVER else reply + piece
    except LLMError:
        if not reply.strip():
            raise
    return reply.strip()
