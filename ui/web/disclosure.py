"""What visitors are told of a failure. The server's paths and addresses stay in its log."""

import logging
from dataclasses import replace

from rag.answer import Answer
from rag.errors import InputError, RagError
from rag.models.llm_endpoint import Endpoint
from rag.settings import Settings
from ui.web.access import Access

_log = logging.getLogger(__name__)
FAILURE = "Something went wrong. The server’s log has the cause."
LLM_FAILURE = "The LLM gave no complete reply. The server’s log has the cause."


def error_for(access: Access, error: RagError) -> str:
    if access.private or isinstance(error, InputError):
        return str(error)
    _log.error("%s", error)
    return FAILURE


def answer_for(access: Access, answer: Answer) -> Answer:
    """Without the notices that say where the LLM is. Those also quote its server."""
    if access.private or not answer.notices:
        return answer
    endpoint = Endpoint.of(Settings.load())
    notices = []
    for notice in answer.notices:
        telling = endpoint.url in notice or endpoint.url_setting in notice
        if telling:
            _log.error("%s", notice)
        notices.append(LLM_FAILURE if telling else notice)
    return replace(answer, notices=list(dict.fromkeys(notices)))
