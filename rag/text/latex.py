"""Text-mode LaTeX as the words it prints.

Abstracts are only partly LaTeX: a bare `%`, `&` or `{0, 1}` means itself. So commands are
rewritten one by one, and pylatexenc supplies only the table of symbols.
"""

import re
import unicodedata
from functools import lru_cache

_GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
ACCENTS = dict(
    zip(
        "`'^~=u.\"rHvdck",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
        strict=True,
    )
)
_LETTER = r"(?:\\[ij](?![A-Za-z]) ?|[A-Za-z])"
_ACCENT = re.compile(
    rf"(\{{)?\\([`'^~=.\"]|[urHvdck](?=[ {{]))(?: ?\{{({_LETTER})\}}| ?({_LETTER}))(?(1)\}})"
)
_SWITCHES = (
    "em|it|bf|sc|tt|rm|sf|sl|cal|itshape|bfseries|scshape|ttfamily|sffamily|rmfamily|normalfont"
    "|tiny|small|footnotesize|scriptsize|normalsize|large|Large|noindent|xspace|protect|relax"
)
_SWITCHED_GROUP = re.compile(rf"\{{\s*\\(?:{_SWITCHES})(?![A-Za-z])\s*((?:[^{{}}]|{_GROUP})*)\}}")
_SWITCH = re.compile(rf"\\(?:{_SWITCHES})(?![A-Za-z])")
_IF_UNICODE = re.compile(r"\{?\\ifdefined\\Umathcode ([^\\]+)\\else .\\fi\}?")  # see typesetting
_LINK = re.compile(rf"\\href\s*{_GROUP}\s*{_GROUP}")
_LAYOUT = re.compile(rf"\\(?:(?:text)?color|[vh]space\*?|label|begin|end)\s*{_GROUP}")
_WITH_ARGUMENT = re.compile(rf"\\([A-Za-z]+)\*?(?:\[[^\[\]]{{0,80}}\]){{0,2}}{_GROUP}")
_BARE = re.compile(r"\{\\([A-Za-z]+)\}|\\([A-Za-z]+)( ?)")
_ESCAPED = re.compile(r"\\([%&#_$ ,;:!/@{}<>*“”\\-]|~(?=\d))")
_ESCAPES = {**dict.fromkeys(",;:\\", " "), **dict.fromkeys("!/@-", "")}
_WORDS = {
    **{"eg": "e.g.", "ie": "i.e.", "etal": "et al.", "etc": "etc.", "vs": "vs.", "wrt": "w.r.t."},
    **dict.fromkeys(["par", "item", "newline", "linebreak", "quad", "n"], " "),
    **{"LaTeX": "LaTeX", "TeX": "TeX", "textasciitilde": "~", "sim": "~", "textasciicircum": "^"},
    **{"textless": "<", "textgreater": ">", "textbar": "|", "textunderscore": "_"},
    **{"textquotesingle": "'", "textquotedbl": '"', "textdollar": "$", "textbackslash": "\\"},
    **{"textbraceleft": "{", "textbraceright": "}", "degree": "°"},
}
_GLOSSARY = re.compile(r"(?i:gls|acr?(?:short|long|full|[slf])?)(pl?)?")


def latex_to_text(text: str) -> str:
    """Rewrite the commands of a text that holds no formulas."""
    if "\\" not in text:
        return text
    text = _IF_UNICODE.sub(r"\1", text)
    text = _ESCAPED.sub(lambda m: m[0] if m[1] in "{}" else _ESCAPES.get(m[1], m[1]), text)
    text = _ACCENT.sub(_accented, text)
    text = _LINK.sub(lambda m: m[1] if m[1] in m[2] or m[2] in m[1] else f"{m[2]} ({m[1]})", text)
    text = _LAYOUT.sub("", text)
    for _ in range(8):  # once for each level of nesting
        before = text
        text = _WITH_ARGUMENT.sub(_with_argument, _SWITCHED_GROUP.sub(r"\1", text))
        if text == before:
            break
    text = _BARE.sub(_bare, _SWITCH.sub("", text))
    return text.replace(r"\{", "{").replace(r"\}", "}")


def _accented(match: re.Match[str]) -> str:
    letter = (match[3] or match[4]).strip("\\ ")
    return unicodedata.normalize("NFC", letter + ACCENTS[match[2]])


def _with_argument(match: re.Match[str]) -> str:
    name, argument = match[1], match[2]
    if not argument:
        return _symbol(name) or name
    if "cite" in name.lower():
        return f"[{argument}]"
    if name in ("footnote", "thanks"):
        return f" ({argument})"
    if name == "unicode" and re.fullmatch(r"x[0-9A-Fa-f]{2,4}|\d{2,4}", argument):
        return chr(int(argument[1:], 16) if argument[0] == "x" else int(argument))
    if name in ("sqrt", "frac"):
        return f"{name}({argument})"
    if glossary := _GLOSSARY.fullmatch(name):
        short = argument.islower() and len(argument) <= 5
        return (argument.upper() if short else argument) + ("s" if glossary[1] else "")
    return argument


def _bare(match: re.Match[str]) -> str:
    name, space = match[1] or match[2], match[3] or ""
    if symbol := _symbol(name):
        is_letter = len(name) <= 2 and symbol.isalpha() and symbol < "\u0370"
        return symbol + ("" if is_letter else space)
    if glued := re.match(r"((?:left)?rightarrow|to|times)([A-Z]\w+|(?<=arrow)\w+)", name):
        return _symbol(glued[1]) + glued[2] + space
    before = match.string[match.start() - 1 : match.start()]
    if re.match("n[A-Z][a-z]", name):  # a line break that was escaped twice
        return f" {name[1:]}{space}"
    if match[2] and (before.isalnum() or before == ":"):  # a Windows path, or a set difference
        return match[0]
    return name + space  # the author's own macro, mostly named after what it prints


@lru_cache(maxsize=1024)
def _symbol(name: str) -> str:
    if name in _WORDS:
        return _WORDS[name]
    from pylatexenc.latex2text import get_default_latex_context_db

    specification = get_default_latex_context_db().get_macro_spec(name)
    printed = getattr(specification, "simplify_repl", None)
    return printed if isinstance(printed, str) and len(printed) == 1 else ""
