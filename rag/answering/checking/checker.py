"""The verdict on one sentence, given the papers that might back it."""

from collections.abc import Sequence

from rag.answer import Claim, Evidence
from rag.answering.checking.findings import Objection, Support
from rag.answering.checking.judge import Judge
from rag.answering.checking.names import unknown_subject
from rag.answering.checking.passages import Abstract, Premise, abstract_of, share_of
from rag.answering.checking.wording import content_terms, in_own_voice, statements
from rag.paper import Paper
from rag.settings import Settings
from rag.text.formulas import plain

# Beyond this the model's window would cut the sentence short, and its end would pass unread.
MAX_SENTENCE_LENGTH = 800


class Checker:
    """Models are loaded when a sentence first needs them."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def check(self, sentence: str, papers: Sequence[Paper]) -> Claim:
        """The evidence comes from as few papers as can give it, and from the earliest."""
        abstracts = list(dict.fromkeys(map(abstract_of, papers)))
        text = " ".join(plain(sentence).split())
        for abstract in abstracts:
            if premise := abstract.verbatim(text) or abstract.verbatim(in_own_voice(text)):
                return Claim(sentence, "supported", _evidence(abstract, premise))
        if not abstracts:
            return Claim(sentence, "unsupported", reason="No paper was found to check it against.")
        if len(text) > MAX_SENTENCE_LENGTH:
            return Claim(sentence, "unsupported", reason="It is too long to check. Split it.")
        whole = self._claim(sentence, text, abstracts)
        if whole.verdict == "supported" or len(parts := statements(text)) < 2:
            return whole
        claims = [self._claim(sentence, part, abstracts) for part in parts]
        if failures := [claim for claim in claims if claim.verdict != "supported"]:
            return min([*failures, whole], key=lambda claim: claim.verdict != "contradicted")
        evidence = dict.fromkeys(item for claim in claims for item in claim.evidence)
        return Claim(sentence, "supported", tuple(evidence))

    def _claim(self, sentence: str, statement: str, abstracts: list[Abstract]) -> Claim:
        statement = in_own_voice(statement)
        supports: list[tuple[Abstract, Support]] = []
        failures: list[tuple[Abstract, Objection]] = []
        for abstract in abstracts:
            finding = (
                unknown_subject(statement, abstract, abstracts)
                or Judge(statement, abstract, self._settings).finding()
            )
            if isinstance(finding, Objection):
                failures.append((abstract, finding))
            elif finding.sure:
                return Claim(sentence, "supported", _evidence(abstract, finding.premise))
            else:
                supports.append((abstract, finding))
        wanted = frozenset(content_terms(statement))
        if supports:
            abstract, support = max(supports, key=lambda item: share_of(wanted, item[0].terms))
            return Claim(sentence, "supported", _evidence(abstract, support.premise))
        abstract, objection = max(
            failures,
            key=lambda item: (
                bool(item[1].against),
                bool(item[0].names_used_by(statement)),
                share_of(wanted, item[0].terms),
            ),
        )
        evidence = _evidence(abstract, objection.against)
        return Claim(
            sentence, "contradicted" if evidence else "unsupported", evidence, objection.reason
        )


def load_checker(settings: Settings) -> Checker:
    return Checker(settings)


def _evidence(abstract: Abstract, premise: Premise) -> tuple[Evidence, ...]:
    return tuple(Evidence.of(abstract.paper, passage.start, passage.end) for passage in premise)
