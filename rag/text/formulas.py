"""Where the `$...$` formulas of a text are, and how a person would type them."""

import re
from collections.abc import Callable

_CANDIDATE = re.compile(r"(?<!\\)\$((?:[^$\\]|\\.){1,1000})\$", re.DOTALL)
_NOT_PROSE = re.compile(r"\\[A-Za-z]+|\{[^{}]*\}")
_WORD = re.compile(r"\b[A-Za-z]{3,}\b|\b(?:to|or|in|of|at|vs|is)\b|[\u4e00-\u9fff]")
_PROSE = re.compile(r"(?:\b[A-Za-z]{2,}[,.;]? ){3}|[\u4e00-\u9fff]")
_TEX = re.compile(r"[\\^_=]")

_GROUP = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
_FRACTION = re.compile(rf"\\(?:[dtcs]|nice)?frac\s*(?:{_GROUP}|(\w))\s*(?:{_GROUP}|(\w))")
_ROOT = re.compile(rf"\\sqrt\s*(?:{_GROUP}|(\\?\w+))")
_SCRIPT = re.compile(rf"([_^]){_GROUP}")
_COMMAND = re.compile(r"\\([A-Za-z]+|.)", re.DOTALL)
_STYLE = re.compile(
    r"\\(?:math(?:bb|bf|cal|frak|it|rm|scr|sf|tt|op)|text(?:bf|it|normal|rm|sc|sf|tt|up|style)?"
    r"|operatorname|boldsymbol|bm|bf|it|rm|sf|tt|cal|emph|[mh]box|(?:wide)?(?:tilde|hat)|bar|vec"
    r"|(?:over|under)line|left|right|[bB]igg?[lr]?|displaystyle|limits|smash)(?![A-Za-z])\s*"
)
_TYPED = {
    **dict.fromkeys(["le", "leq", "leqslant", "lesssim"], "<="),
    **dict.fromkeys(["ge", "geq", "geqslant", "gtrsim"], ">="),
    **dict.fromkeys(["sim", "simeq", "approx"], "~"),
    **dict.fromkeys(["dots", "ldots", "cdots"], "..."),
    **dict.fromkeys(["to", "rightarrow", "mapsto"], "->"),
    **dict.fromkeys(["ast", "star", "cdot"], "*"),
    **dict.fromkeys(["mid", "vert", "lvert", "rvert"], "|"),
    **dict.fromkeys(["|", "Vert", "lVert", "rVert"], "||"),
    **dict.fromkeys([",", ";", ":", " ", "\\", "quad", "qquad"], " "),
    **{"ne": "!=", "neq": "!=", "ll": "<<", "gg": ">>", "lt": "<", "gt": ">", "pm": "±"},
    **{"langle": "<", "rangle": ">", "times": "×", "ell": "l", "!": "", "infty": "infinity"},
    **{"varepsilon": "epsilon", "eps": "epsilon", "varphi": "phi", "vartheta": "theta"},
    **{"{": "\x02", "}": "\x03", "prime": "'"},
}


def formula_spans(text: str) -> list[tuple[int, int]]:
    """Start and end of each formula, dollars included. Sums of money are not formulas."""
    spans = []
    position = text.find("$")
    while position >= 0 and (match := _CANDIDATE.search(text, position)):
        if _is_formula(match[1], text[match.end() : match.end() + 1]):
            spans.append(match.span())
            position = match.end()
        else:
            position = match.end() - 1
    return spans


def replace_formulas(text: str, replacement: Callable[[str], str]) -> str:
    """Put `replacement(body)` in place of each formula and its dollars."""
    pieces, position = [], 0
    for start, end in formula_spans(text):
        pieces += [text[position:start], replacement(text[start + 1 : end - 1])]
        position = end
    return "".join([*pieces, text[position:]])


def plain(text: str) -> str:
    r"""The text with `$\tilde{O}(\sqrt{T}/\epsilon)$` written as `O(sqrt(T)/epsilon)`."""
    return replace_formulas(text, _typed) if "$" in text else text


def _is_formula(body: str, following: str) -> bool:
    if not body.strip():
        return False
    if body[0].isdigit() and (following.isdigit() or body[-1].isspace()) and not _TEX.search(body):
        return False
    if body[0].isdigit() and body[-1].isdigit() and re.search(r" (?:or|to|and) ", body):
        return bool(_TEX.search(body))
    bare = _NOT_PROSE.sub("", body)
    if body[0].isspace() or body[-1].isspace() or following.isdigit():
        return not _WORD.search(bare) or bool(_TEX.search(body) and len(_WORD.findall(bare)) < 2)
    return not _PROSE.search(bare) or (not body[0].isdigit() and bool(_TEX.search(body)))


def _typed(body: str) -> str:
    body = _STYLE.sub(_unstyled, body)
    for _ in range(3):  # once for each level of nesting
        body = _FRACTION.sub(lambda m: f"{_unit(m[1] or m[2])}/{_unit(m[3] or m[4])}", body)
        body = _ROOT.sub(lambda m: rf"\sqrt({m[1] or m[2] or ''})", body)
        body = _SCRIPT.sub(lambda m: m[1] + _unit(m[2]), body)
    body = re.sub(r"\^\\circ\b", "°", body).replace("~", " ")
    body = re.sub(r"(\w|\\[A-Za-z]+\}*)\\(?=([A-Za-z]+))", _keep_apart, body)
    body = _COMMAND.sub(lambda m: _TYPED.get(m[1], m[1]), body)
    body = body.translate({ord("{"): None, ord("}"): None, 2: "{", 3: "}"})
    return " ".join(body.split())


def _unstyled(match: re.Match[str]) -> str:
    """Nothing, or an empty group where a command before it would run into the letters after."""
    return "" if match.string[match.start() - 1 : match.start()] in "{_^" else "{}"


def _keep_apart(match: re.Match[str]) -> str:
    """`n\\log` is two words; `13\\times` is one."""
    name = match[2]
    return match[1] + (" \\" if _TYPED.get(name, name).isalpha() else "\\")


def _unit(part: str | None) -> str:
    part = (part or "").strip()
    simple = re.fullmatch(r"-?\\?[\w.*]+|\([^()]*\)|\\sqrt\([^()]*\)", re.sub("[{}]", "", part))
    return part if simple else f"({part})"
