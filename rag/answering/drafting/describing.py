"""One checked sentence on what a paper contributes, for a related-work draft."""

from rag.answer import Claim, parts_of
from rag.answering.aspects import gist
from rag.answering.checking.checker import Checker
from rag.answering.drafting import prompts
from rag.answering.drafting.fitting import excerpt, prompt_tokens
from rag.answering.drafting.markdown import ReplyReader
from rag.answering.drafting.review import Review
from rag.errors import LLMError
from rag.models.llm import LLM
from rag.models.llm_failures import PromptTooLong
from rag.models.llm_reply import START_OVER
from rag.models.tokens import truncate
from rag.paper import Paper

_REPLY_TOKENS = 160
_TITLE_TOKENS = 50
_INSTRUCTION_TOKENS = 60


class Describer:
    def __init__(self, llm: LLM, checker: Checker) -> None:
        self._llm = llm
        self._checker = checker
        self._given_up = False
        self.withheld: list[Claim] = []
        self.notices: list[str] = []

    def describe(self, paper: Paper) -> Claim | None:
        """The first sentence of the reply, if it passes. Later ones would lean on it."""
        if self._given_up:
            return None
        reply, whole = self._ask(paper)
        reader = ReplyReader([paper])
        review = Review("", [paper], self._checker, show_withheld=False)
        for sentence in [*reader.feed(reply), *reader.finish(cut_short=not whole)]:
            review.add(sentence)
            draft = review.draft()
            self.withheld += draft.withheld
            claims = [p for block in draft.blocks for p in parts_of(block) if isinstance(p, Claim)]
            if draft.withheld or claims:
                return next((claim for claim in claims if claim.text.endswith(".")), None)
        return None

    def _ask(self, paper: Paper) -> tuple[str, bool]:
        room = prompt_tokens(self._llm.window) - _TITLE_TOKENS - _INSTRUCTION_TOKENS
        abstract = excerpt(paper, [gist(paper)], room)
        messages = prompts.describe(truncate(paper.title, _TITLE_TOKENS), abstract)
        reply = ""
        try:
            for piece in self._llm.stream(messages, _REPLY_TOKENS):
                reply = "" if piece == START_OVER else reply + piece
        except LLMError as error:
            # A server that sent nothing would only keep every other paper waiting too.
            self._given_up = not reply and not isinstance(error, PromptTooLong)
            if str(error) not in self.notices:
                self.notices.append(str(error))
            return reply, False
        return reply, True
