"""The words that researchers use to ask about any paper, whatever its subject."""

import re

from rag.text.terms import terms

# A question made only of these and a name asks for the paper as a whole.
_OPEN = """
about abstract achieve actually address algorithm approach attack authors benchmark briefly
challenge conclude conclusion contribution core dataset describe detail elaborate exactly explain
find finding found framework give go good idea issue key know main mean method model motivation new
novel ok okay one overview paper perform performance please problem propose result say short show
solve study summarise summary tell well work
"""
# These carry a question but need not stand in its answer.
_LIGHT = """
according call choose come contain cover decide get handle happen help include introduce kind let
like make many much name need pick reach really report require roughly sort take thing type use way
"""
# These are asked of any paper, so they do not change the subject.
_COMMON = """
accuracy accurate advantage amount assume assumption available base baseline batch beat benefit best
better big claim code compare comparison component compute cost data difference different drawback
effect effective empirical evaluate evaluation example existing experiment far fast faster gain goal
gpu hardware high improve improvement large larger learn limitation long low measure metric number
optimizer outperform parameter previous prior purpose rate release run save score size slow small
sota speed speedup step task technique test time train useful want
"""
OPEN_TERMS = frozenset(terms(_OPEN))
LIGHT_TERMS = OPEN_TERMS | frozenset(terms(_LIGHT))
_ASKING_TERMS = LIGHT_TERMS | frozenset(terms(_COMMON))


# Details of a setup, and the words without which an abstract cannot be giving them.
_DETAILS = {
    r"learning rate|step size": r"learning[- ]rate|step[- ]?size",
    r"batch size": r"batch",
    r"weight decay": r"decay",
    r"temperature": r"temperature",
    r"epochs": r"epoch",
    r"seeds": r"seed",
    r"optimi[sz]er": r"optimi[sz]er|adam|sgd|descent|momentum",
    r"licen[cs]e": r"licen[cs]e|\bcc[- ]|apache",
    r"programming language": r"python|jax|c\+\+|julia|rust\b|java|torch|cuda|matlab|written in",
    r"hardware|gpus?": r"hardware|[cgt]pu|fpga|chip|device|nvidia|rtx|phone|\b[ahv]100",
}


def lacks_detail(question: str, abstract: str) -> bool:
    """True if the question asks "what learning rate" or the like, and the abstract has none."""
    asking = (
        r"\b(?:what|which|how many)(?:'s| is| was)?(?: the| its)?(?: \w+)? (?:{})\b"
        r"(?! \w+ (?:do|is|was))"
    )
    return any(
        re.search(asking.format(asked), question, re.IGNORECASE)
        and not re.search(given, abstract, re.IGNORECASE)
        for asked, given in _DETAILS.items()
    )


def specific_terms(text: str) -> list[str]:
    """The terms that say what the text is about."""
    return [term for term in dict.fromkeys(terms(text)) if term not in _ASKING_TERMS]
