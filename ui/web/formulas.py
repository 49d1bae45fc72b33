"""LaTeX formulas as MathML, which browsers draw themselves."""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

_LONGEST = 600
# latex2mathml also passes on links, styles and raw text, so only these are written.
_TAGS = frozenset(
    [
        "math",
        "mrow",
        "mi",
        "mn",
        "mo",
        "mtext",
        "mspace",
        "msub",
        "msup",
        "msubsup",
        "mfrac",
        "msqrt",
        "mroot",
        "mover",
        "munder",
        "munderover",
        "mstyle",
        "mpadded",
        "mphantom",
        "mtable",
        "mtr",
        "mtd",
    ]
)
_ATTRIBUTES = frozenset(
    [
        "accent",
        "displaystyle",
        "fence",
        "form",
        "linethickness",
        "mathvariant",
        "movablelimits",
        "stretchy",
    ]
)
_MACRO = re.compile(r"\\(?:(?:re)?newcommand|newenvironment|def|DeclareMathOperator)")


@lru_cache(maxsize=4096)
def mathml(formula: str) -> Markup:
    """`formula` comes with its dollars. One that cannot be drawn is shown as it was typed."""
    latex = formula.strip("$")
    if len(latex) > _LONGEST or _MACRO.search(latex):  # macros can expand without end
        return escape(formula)
    try:
        return _written(convert_to_element(latex))
    except Exception:  # the converter's errors share no base class
        return escape(formula)


def _written(element: Element) -> Markup:
    tag = element.tag if element.tag in _TAGS else "mrow"
    attributes = Markup().join(
        Markup(' {}="{}"').format(name, value)
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES
    )
    if tag == "mspace":
        attributes = Markup(' width="0.2em"')
    text = html.unescape(element.text or "")
    if tag == "mi" and len(text) > 1:
        attributes += Markup(' class="operator"')  # sets the "log" of "n log n" apart
    content = escape(text) + Markup().join(map(_written, element))
    return Markup("<{0}{1}>{2}</{0}>").format(tag, attributes, content)
