"""Text as LaTeX source that prints it, with no package and no way to run a command."""

import re
import unicodedata
from itertools import groupby

from rag.text.formulas import formula_spans, plain
from rag.text.latex import ACCENTS

_ACCENT_COMMANDS = {mark: command for command, mark in ACCENTS.items() if command != "k"}
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_SIGNS = (
    "leq geq neq approx sim equiv times pm cdot infty in subset subseteq cup cap rightarrow "
    "leftarrow leftrightarrow partial nabla sum prod int ell ll gg propto forall exists div surd"
)
_MATH = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ≤≥≠≈∼≡×±·∞∈⊂⊆∪∩→←↔∂∇∑∏∫ℓ≪≫∝∀∃÷√",
        f"{_GREEK} {_SIGNS}".split(),
        strict=True,
    )
)
_LETTERS = dict(zip("ßæÆœŒøØłŁı", re.findall(r"\w+", "ss ae AE oe OE o O l L i"), strict=True))
_NAMED = {
    **{"\\": "backslash", "{": "braceleft", "}": "braceright", "~": "asciitilde", "|": "bar"},
    **{"^": "asciicircum", "<": "less", ">": "greater", "`": "asciigrave", "°": "degree"},
    **{"©": "copyright", "®": "registered", "™": "trademark", "€": "euro", "£": "sterling"},
}
_PRINTED = {
    **{sign: f"\\{sign}" for sign in "&%$#_"},
    **{sign: f"{{\\text{name}}}" for sign, name in _NAMED.items()},
    **{sign: f"{{\\ensuremath{{\\{name}}}}}" for sign, name in _MATH.items()},
    **{letter: f"{{\\{name}}}" for letter, name in _LETTERS.items()},
    **{"–": "--", "—": "---", "“": "``", "”": "''", "‘": "`", "’": "'", "−": "-", "‐": "-"},
    **{"…": "...", "²": "$^2$", "³": "$^3$", "µ": r"{\ensuremath{\mu}}"},
}
_SYMBOLS = frozenset(_MATH.values()) | frozenset(
    re.findall(
        r"\S+",
        "varepsilon varphi vartheta le ge ne to dots ldots cdots star ast circ top perp mid log ln "
        "exp min max sin cos langle rangle otimes oplus simeq prime % , ; |",
    )
)
_AS_SCRIPT = frozenset([*_GREEK.split(), "infty", "star", "ast", "circ", "top", "prime", "ell"])
_ARGUMENTS = {"frac": 2} | dict.fromkeys(
    re.findall(r"\w+", "sqrt tilde widetilde hat widehat bar vec mathcal mathbf mathrm mathsf"), 1
)


def latex_escape(text: str) -> str:
    """Formulas stay formulas where plain LaTeX knows them; any other is printed as typed.

    Letters that pdfLaTeX has no font for, such as Chinese, print as `?` there, and as themselves
    under XeLaTeX and LuaLaTeX.
    """
    return re.sub(r"[^\x00-\x7f]+", _beyond_ascii, escape_signs(text))


def escape_signs(text: str) -> str:
    """Like `latex_escape`, for text that is stored and not printed: only ASCII is rewritten."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    pieces, position = [], 0
    for start, end in formula_spans(text):
        formula = text[start:end]
        pieces.append(_ascii(text[position:start]))
        pieces.append(formula if _is_plain_latex(formula[1:-1]) else _ascii(plain(formula)))
        position = end
    return "".join([*pieces, _ascii(text[position:])])


def _ascii(text: str) -> str:
    return "".join(
        _PRINTED.get(sign, sign) if sign.isascii() else sign for sign in text if sign.isprintable()
    )


def _beyond_ascii(run: re.Match[str]) -> str:
    return "".join(
        "".join(map(_printed, signs)) if known else _if_unicode("".join(signs), "?")
        for known, signs in groupby(run[0], lambda sign: bool(_printed(sign)))
    )


def _if_unicode(signs: str, otherwise: str) -> str:
    return rf"{{\ifdefined\Umathcode {signs}\else {otherwise}\fi}}"


def _printed(sign: str) -> str:
    if sign in _PRINTED:
        return _PRINTED[sign]
    base, *marks = list(unicodedata.normalize("NFD", sign))
    if not (base.isascii() and base.isalpha()):
        return ""
    if len(marks) == 1 and marks[0] in _ACCENT_COMMANDS:
        return f"{{\\{_ACCENT_COMMANDS[marks[0]]}{{{base}}}}}"
    return _if_unicode(sign, base)


def _is_plain_latex(body: str) -> bool:
    """Whether a formula is well formed and uses only harmless commands that need no package."""
    tokens = re.findall(r"\\[A-Za-z]+|\\.|\S", body)[::-1]

    def atom(*, as_argument: bool) -> bool:
        token = tokens.pop() if tokens else ""
        if token == "{":
            return sequence() and bool(tokens) and tokens.pop() == "}"
        if token[:1] == "\\" and token[1:] in _ARGUMENTS and not as_argument:
            count = _ARGUMENTS[token[1:]]
            return all(tokens[-1:] == ["{"] and atom(as_argument=True) for _ in range(count))
        if token[:1] == "\\":
            return token[1:] in _SYMBOLS and (not as_argument or token[1:] in _AS_SCRIPT)
        return bool(re.fullmatch(r"[A-Za-z0-9+\-*/=<>()\[\]|.,;:!]", token))

    def sequence() -> bool:
        scripts = ""
        while tokens and tokens[-1] != "}":
            scripts = scripts + tokens.pop() if tokens[-1] in ("^", "_") else ""
            if len(set(scripts)) < len(scripts) or not atom(as_argument=bool(scripts)):
                return False
        return True

    return len(tokens) < 200 and sequence() and not tokens
