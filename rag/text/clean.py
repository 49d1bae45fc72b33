"""Turn a title or abstract, as files hold it, into one line of prose with `$...$` formulas."""

import html
import re
import unicodedata

from rag.text.formulas import plain, replace_formulas
from rag.text.latex import latex_to_text

_MARKUP = re.compile(r"[\\$<&*_`~]|--|''")
_TERMINAL_ESCAPE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
    "\ufeff\ufffe\uffff]"
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_MOJIBAKE_LEAD = re.compile("[\x80-\x9fÂ-ôĂ‚√¬ΓРС]")

_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s<>"']+))*\s*/?>"""
_BLOCK_TAG = re.compile(
    rf"</?(?:jats:)?(?:p|br|div|sec|li|ul|ol|list|list-item|abstract|abstracttext){_ATTRIBUTES}",
    re.IGNORECASE,
)
_HEADING = re.compile(r"<((?:jats:)?title|h[1-6])>\s*([^<>]{0,80})</\1>", re.IGNORECASE)
_RAISED = re.compile(r"(?<=\d)<(?:jats:)?sup>([-−–+]?\d+)</(?:jats:)?sup>", re.IGNORECASE)
_INLINE_TAG = re.compile(
    r"</?(?:(?:jats|mml):[\w-]+|i|b|u|a|em|strong|span|su[bp]|inf|italic|bold|underline|scp?|tt"
    rf"|code|font|small|ext-link|uri|inline-formula|tex-math|tex|formula|monospace){_ATTRIBUTES}",
    re.IGNORECASE,
)

_OTHER_DELIMITERS = re.compile(
    r"(?<!\\)\\\((.{1,1000}?)\\\)|(?<!\\)\\\[(.{1,1000}?)\\\]|(?<![^\s(:])\$\$([^$]{1,1000})\$\$"
)
_STYLED = re.compile(r"\\(?:text(?:bf|it|tt|sc|sf|rm|normal)?|emph|underline|mbox)\s*\{([^{}]*)\}")
_MATH_FONT = re.compile(r"\\(?:math(?:bf|rm|tt|sf|it)|boldsymbol|bm)\s*\{([\w .%\\-]{2,}|\d)\}")
_FIGURE = re.compile(
    r"(?:[\d\s.,%+<>=~/{}-]|\\(?:times|sim|approx|pm|[lg]eq?)(?![A-Za-z])|\\[%,;! ]"
    r"|(?<=\d)[xkKMB]$)+"
)
_URL = re.compile(r"(?:https?://|www\.)[^\s{}\x00]+")
_HELD = re.compile("\x00(\\d+)\x01")
_EMPHASIS = re.compile(
    r"(?<![\w*])(\*{1,3}|_{1,2})(?=[\w\x00“\"(])([^*_]{1,300}?)(?<![\s(])\1(?![\w*])"
)
_BOLD_LETTERS = re.compile(r"\*\*([^\W\d_][\w-]{0,30})\*\*")
_MARKDOWN_LINK = re.compile("\\[([^\\[\\]]{1,200})\\]\\((\x00\\d+\x01)\\)")
_TIE = re.compile(r"(?<=[A-Za-z.,])~(?=[A-Za-z(\[\x00])|(?<=[a-z]\.)~(?=\d)")


def clean(text: str) -> str:
    """Repair mojibake and drop LaTeX, HTML and Markdown markup. Cleaning twice changes nothing."""
    for _ in range(20):  # one layer can hide another: `&amp;lt;i&amp;gt;`
        before = text
        text = _repair_characters(text)
        if _MARKUP.search(text):
            text = " ".join(_without_tex(_without_html(text)).split())
        if text == before:
            break
    return text


def _repair_characters(text: str) -> str:
    if not text.isascii():
        if _SURROGATE.search(text):
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if _MOJIBAKE_LEAD.search(text):
            from ftfy import fix_encoding

            text = fix_encoding(text)
        text = _LIGATURE.sub(lambda m: unicodedata.normalize("NFKC", m[0]), text)
        text = unicodedata.normalize("NFC", text)
    if not text.isprintable():
        text = _INVISIBLE.sub("", _TERMINAL_ESCAPE.sub("", text))
    return " ".join(text.split())


def _without_html(text: str) -> str:
    if "<" in text:
        text = _HEADING.sub(_heading, text)
        text = _BLOCK_TAG.sub(" ", _RAISED.sub(r"^\1", text))
        if "</" in text:  # with nothing closed, `<b>` is more likely a variable than a tag
            text = _INLINE_TAG.sub("", text)
    if "&" in text:
        text = _repair_characters(_ENTITY.sub(_entity, text))
    return text


def _entity(match: re.Match[str]) -> str:
    decoded = html.unescape(match[0])
    return decoded if len(decoded) <= 2 else match[0]  # longer: only a prefix of it was known


def _heading(match: re.Match[str]) -> str:
    words = match[2].strip(" :.")
    return " " if words.lower() in ("", "abstract", "summary") else f" {words}: "


def _without_tex(text: str) -> str:
    held: list[str] = []

    def hold(piece: str) -> str:
        held.append(piece)
        return f"\x00{len(held) - 1}\x01"

    def formula(body: str) -> str:
        body = body.strip().removesuffix("\\")
        return _as_words(body) or hold(f"${body}$")

    def url(match: re.Match[str]) -> str:
        address = match[0].rstrip(".,;:)*'")
        return hold(re.sub(r"\\([_%&#~])", r"\1", address)) + match[0][len(address) :]

    text = _OTHER_DELIMITERS.sub(lambda m: f"${(m[1] or m[2] or m[3]).strip()}$", text)
    text = latex_to_text(_URL.sub(url, replace_formulas(text, formula)))
    if "`" in text:
        text = re.sub(r"``([^`]{1,300}?)(?:''|\"|”|``)", r"“\1”", text)
        text = re.sub(r"(?<!\w)`([^`']{1,100})'(?![^`]{0,40}\w`)", r"‘\1’", text)
    if "--" in text:
        text = re.sub(r"(?<!-)---(?!-)", "—", text)
        text = re.sub(r"(?<=[^\s-])--(?!-)|(?<= )--(?= )", "–", text)
    if "~" in text:
        text = _TIE.sub(" ", text)
    if "*" in text or "_" in text:
        text = _BOLD_LETTERS.sub(r"\1", _EMPHASIS.sub(r"\2", text))
    text = _MARKDOWN_LINK.sub(r"\1 (\2)", text)
    return _HELD.sub(lambda m: held[int(m[1])], text)


def _as_words(body: str) -> str:
    r"""The text of a formula that is only a figure or a styled name (`13\times`), else ""."""
    unstyled = _MATH_FONT.sub(r"\1", _STYLED.sub(r"\1", body))
    if _FIGURE.fullmatch(unstyled):
        typed = plain(f"${unstyled}$") if "\\" in unstyled or "{" in unstyled else unstyled
        return typed.replace("<=", "≤").replace(">=", "≥").replace(" ×", "×").replace("~ ", "~")
    only_styled = not _MATH_FONT.sub("", _STYLED.sub("", body)).strip("{}- ")
    if only_styled and not re.search(r"[\\^_]", unstyled):
        return re.sub("[{}]", "", unstyled)
    return ""
