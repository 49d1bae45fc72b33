"""The words that researchers use to ask about any paper, whatever its subject."""

from rag.text.terms import terms

_ASKING = """
about according accuracy accurate achieve actually advantage also amount approach assume assumption
author available base baseline batch beat benchmark benefit best better big call challenge choose
claim code compare comparison component compute conclusion contain contribution core cost cover data
dataset decide describe detail difference different drawback effect effective elaborate empirical
evaluate evaluation exactly example existing experiment explain far fast faster find finding
framework gain get give go goal good gpu handle hardware help high idea improve improvement include
introduce issue key kind know large larger learn let like limitation long low main make many mean
measure method metric model motivation much name need new novel number ok okay one optimizer
outperform paper parameter perform performance please previous prior problem propose purpose rate
reach really release report require result roughly run save say score show size slow small solve sort
sota speed speedup step study summarise summary take task technique tell test thing time train type
use useful want way well work
"""
ASKING_TERMS = frozenset(terms(_ASKING))


def specific_terms(text: str) -> list[str]:
    """The terms that say what the text is about."""
    return [term for term in dict.fromkeys(terms(text)) if term not in ASKING_TERMS]
