"""The figures in a sentence, read as values so that "three times" equals "3x"."""

import re
from dataclasses import dataclass, replace
from math import isclose

_SMALL = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_WORDS = {word: n for n, word in enumerate(_SMALL)} | {w: 10 * n for n, w in enumerate(_TENS, 2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_SCALES |= {"trillion": 1e12}
_LETTER_SCALES = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9, "T": 1e12}
_UNITS = {
    "points": r"(?:percentage|percent|%) points?|pp",
    "%": r"%|per ?cent",
    "times": r"[x×]|times|fold",
    "orders of magnitude": r"orders? of magnitude",
    "ms": r"ms|milliseconds?",
    "seconds": r"secs?|seconds?",
    "minutes": r"mins?|minutes?",
    "hours": r"h|hrs?|hours?",
    "days": r"days?",
    "weeks": r"weeks?",
    "months": r"months?",
    "years": r"years?",
    "KB": r"kb|kilobytes?",
    "MB": r"mb|megabytes?",
    "GB": r"gb|gigabytes?",
    "TB": r"tb|terabytes?",
    "mm": r"mm|millimet(?:er|re)s?",
    "cm": r"cm|centimet(?:er|re)s?",
    "km": r"km|kilomet(?:er|re)s?",
    "mg": r"mg|milligrams?",
    "kg": r"kg|kilograms?",
    "FPS": r"fps|frames per second",
}
_BOUNDS = {
    "about": r"about|around|roughly|approximately|nearly|almost|close to|some|[~≈∼]",
    "over": r"over|more than|greater than|above|at least|exceed(?:s|ing)?|upwards of|[>≥]",
    "under": r"under|less than|fewer than|below|within|[<≤]",
    "up to": r"up ?to|at most|as (?:much|many|high) as|a maximum of",
}
_IDIOMS = {
    r"twice|doubl(?:es|ed|ing)|double(?= the)": (2.0, "times"),
    r"thrice|tripl(?:es|ed|ing)|triple(?= the)": (3.0, "times"),
    r"quadrupl(?:es|ed|ing)": (4.0, "times"),
    r"halv(?:e[sd]?|ing)|(?<!first )(?<!second )half(?!-)": (50.0, "%"),
    r"(?:a|one)[ -]third(?!-)": (100 / 3, "%"),
    r"two[ -]thirds": (200 / 3, "%"),
    r"(?:a|one)[ -]quarter": (25.0, "%"),
    r"three[ -]quarters": (75.0, "%"),
}

_WORD = rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(_SMALL[::-1])})"
_SCALE = "|".join(_SCALES)
_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,30}|(?=\.\d))(?:[.·]\d{1,30})?"
_FIGURE = re.compile(
    rf"(?<![\w.^@])(?:(?P<idiom>{'|'.join(_IDIOMS)})\b|"
    rf"(?:(?P<minus>(?<![^\s(=])[-−])?(?P<digits>{_DIGITS})"
    r"(?:(?:e| ?[x×] ?10\^[({]?)(?P<power>[-−+]?\d\d?)[)}]?|(?P<letter>(?-i:[kKMBT]))\b)?"
    rf"|(?P<words>{_WORD}(?:\b|(?=fold))|an?(?= (?:{_SCALE}|order of magnitude)\b)))"
    rf"(?P<scales>(?:[ -](?:{_SCALE})\b(?: (?:and )?{_WORD}\b)?)*)"
    rf"(?:\+?[ -]?(?P<unit>{'|'.join(_UNITS.values())})(?![a-z]))?)",
    re.IGNORECASE,
)
_BOUND = re.compile(rf"(?<!\w)({'|'.join(_BOUNDS.values())}) ?(?:an? )?[$€£+]?$", re.IGNORECASE)
_RANGE_JOINT = re.compile(r" ?[-–—~] ?| to ")


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    text: str
    value: float
    unit: str = ""  # a key of _UNITS, or none
    bound: str = ""  # a key of _BOUNDS, or none
    step: float = 0.0  # what one more in its last digit would add
    low: float | None = None  # where its range starts: 2 for the 3 of "2-3x"
    idiom: bool = False  # "halves", "twice": seldom meant to the digit

    @property
    def said(self) -> str:
        return f"{self.bound} {self.text}".strip()

    def follows_from(self, stated: "Figure") -> bool:
        """Whether someone who read `stated` could write this figure."""
        if {self.bound, stated.bound} in ({"over", "under"}, {"over", "up to"}):
            return False
        value = stated.value_in(self.unit)
        if value is None:
            return False
        if isclose(self.value, value):
            return True
        if self.bound == "over":
            return self.value < value <= 1.25 * self.value
        if self.bound == "under":
            return 0.75 * self.value <= value < self.value
        gap = abs(self.value - value)
        if self.bound == "about" or self.idiom:
            return gap <= max(0.05 * abs(value), min(self.step / 2, 0.1 * abs(value)))
        return gap <= self.step / 2 and abs(self.value) >= 100 * self.step  # rounded to 3 digits

    def value_in(self, unit: str) -> float | None:
        if unit == self.unit or {unit, self.unit} in ({"", "points"}, {"", "FPS"}):
            return self.value
        return self.value if not (unit and self.unit) and "times" not in (unit, self.unit) else None

    def __str__(self) -> str:
        """One spelling for every way to write it."""
        if self.idiom or not (self.unit in ("%", "times") or abs(self.value) >= 100):
            return self.text
        for word in ("trillion", "billion", "million"):
            if self.value >= _SCALES[word]:
                return f"{self.value / _SCALES[word]:.10g} {word} {self.unit}".strip()
        return f"{self.value:.10g} {self.unit}".replace(" %", "%").strip()


def figures_in(text: str) -> list[Figure]:
    """Digits inside a name, as in GPT-4 or Human3.6M, belong to the name and are left out."""
    found: list[Figure] = []
    for match in _FIGURE.finditer(text):
        before = text[max(0, match.start() - 30) : match.start()]
        ranged = bool(found and _RANGE_JOINT.fullmatch(text, found[-1].end, match.start()))
        if not match[0] or (re.search(r"\w[-‑]$", before) and not ranged):
            continue
        bare = not (match["scales"] or match["unit"])
        if bare and (match["words"] or "").lower() in ("one", "zero"):
            continue  # mostly a pronoun, or part of "zero-shot"
        bound = _BOUND.search(before)
        figure = replace(_read(match), bound=_key(_BOUNDS, bound[1]) if bound else "")
        if ranged and not found[-1].unit:  # "2-3x": both ends have the unit
            found[-1] = replace(found[-1], unit=figure.unit)
        if ranged and text[found[-1].end : figure.start] != " to ":
            figure = replace(figure, low=found[-1].value)
        found.append(figure)
    return found


def _read(match: re.Match[str]) -> Figure:
    place = match.start(), match.end(), match[0]
    if match["idiom"]:
        value, unit = next(
            meaning
            for pattern, meaning in _IDIOMS.items()
            if re.compile(pattern, re.IGNORECASE).match(match.string, match.start())
        )
        return Figure(*place, value, unit, idiom=True)
    if match["words"]:
        value = sum(_WORDS.get(word, 1) for word in re.split("[- ]", match["words"].lower()))
        step = 1.0
    else:
        digits = match["digits"].replace(",", "").replace("·", ".")
        scale = _LETTER_SCALES.get(match["letter"], 1) * 10.0 ** int(
            (match["power"] or "0").replace("−", "-")
        )
        value = float(digits or 0) * scale * (-1 if match["minus"] else 1)
        step = 10.0 ** -len(digits.partition(".")[2]) * scale
    total = 0.0
    for word in re.findall(r"[a-z]+", match["scales"].lower()):
        if word in _SCALES:
            value, step = value * _SCALES[word], step * _SCALES[word]
            if _SCALES[word] > 100:
                total, value = total + value, 0
        else:
            value += _WORDS.get(word, 0)
    unit = _key(_UNITS, match["unit"]) if match["unit"] else ""
    return Figure(*place, total + value, unit, step=step)


def _key(patterns: dict[str, str], text: str) -> str:
    return next(key for key, form in patterns.items() if re.fullmatch(form, text, re.IGNORECASE))


def respell(text: str, spellings: dict[Figure, str]) -> str:
    for figure in sorted(spellings, key=lambda figure: -figure.start):
        text = text[: figure.start] + spellings[figure] + text[figure.end :]
    return text
