"""Questions in other languages: into English for retrieval, and the checked answer back."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rag.answer import Block, Part, Table, parts_of
from rag.answering.compose import map_parts
from rag.answering.drafting import prompts
from rag.answering.drafting.fitting import prompt_tokens, reply_tokens
from rag.errors import LLMError
from rag.models.llm import LLM
from rag.models.tokens import count_tokens
from rag.text.formulas import formula_spans

# Japanese comes first, since it also uses Chinese characters.
_SCRIPTS = {
    "Japanese": re.compile("[\u3040-\u30ff]"),
    "Korean": re.compile("[\uac00-\ud7af]"),
    "Chinese": re.compile("[\u3400-\u4dbf\u4e00-\u9fff]"),
}
_NOT_LATIN = re.compile(r"[^\W\d_\u0000-\u03ff\u1e00-\u1eff]")  # Greek letters are mathematics
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*(?: ?%)?")
_LATIN_WORD = re.compile(r"[A-Za-z][A-Za-z0-9]*")
_NUMBERED = re.compile(r"^\s*(\d+)[.、．)）](?!\d)\s*(.+)$", re.MULTILINE)
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|neither|none)\b|n['’]t\b", re.IGNORECASE)
_CHINESE_NEGATION = re.compile("[不没沒无無未非否难難免缺]")
_SAMPLE_CHARACTERS = 200


def to_english(question: str, llm: LLM) -> str:
    """Raises LLMError rather than return a translation that lost a name or a figure."""
    reply = llm.complete(prompts.to_english(question), reply_tokens(llm.window))
    lines = [line for line in reply.splitlines() if line.strip() and not line.strip().endswith(":")]
    english = re.sub(r"^(?:English|Translation|Question): ", "", lines[0].strip()) if lines else ""
    if re.fullmatch(r'["“][^"“”]*["”]', english):
        english = english[1:-1]
    kept = _latin_words(question) if _NOT_LATIN.search(question) else _names(question)
    if (
        not _LATIN_WORD.search(english)
        or len(_NOT_LATIN.findall(english)) > len(english) // 10
        or (question.rstrip().endswith(("?", "？")) and "?" not in english)
        or len(english) > 8 * len(question) + 40
        or not all(word in english.lower() for word in kept)
        or not _names(english) <= _latin_words(question) | _abbreviations(english)
        or not _figures(question) <= _figures(english)
    ):
        raise LLMError(
            f"The LLM at {llm.url} gave no usable translation of the question. "
            "Ask in English, or set RAG_LLM_MODEL to a model that knows the language."
        )
    return english


def translate_blocks(blocks: Sequence[Block], like_question: str, llm: LLM) -> tuple[Block, ...]:
    """The same blocks and evidence in the question's language. Doubtful sentences stay English."""
    language = next((name for name, s in _SCRIPTS.items() if s.search(like_question)), None)
    texts = [text for block in blocks for text in _texts(block) if re.search("[a-z]{3}", text)]
    translations: dict[str, str] = {}
    for batch in _batches(list(dict.fromkeys(texts)), llm.window):
        messages = prompts.translate(batch, language, like_question[:_SAMPLE_CHARACTERS])
        reply = llm.complete(messages, min(llm.window // 2, 2 * reply_tokens(llm.window)))
        lines = _NUMBERED.findall(reply) or [("1", reply)]
        # A line out of step would put one sentence's citation on another.
        if [int(number) for number, _ in lines] == list(range(1, len(batch) + 1)):
            for text, (_, line) in zip(batch, lines, strict=True):
                if _is_faithful(text, line := " ".join(line.split()), language):
                    translations[text] = line
    if texts and not translations:
        raise LLMError(
            f"The LLM at {llm.url} gave no usable translation, so the answer is in English. "
            "Set RAG_LLM_MODEL to a model that knows the language."
        )

    def translated(part: Part) -> Part:
        if isinstance(part, str):
            return translations.get(part, part)
        return replace(part, text=translations.get(part.text, part.text))

    return tuple(
        replace(block, header=tuple(translations.get(name, name) for name in block.header))
        if isinstance(block, Table)
        else block
        for block in map_parts(blocks, translated)
    )


def _texts(block: Block) -> Iterator[str]:
    yield from block.header if isinstance(block, Table) else ()
    yield from (part if isinstance(part, str) else part.text for part in parts_of(block))


def _batches(texts: list[str], window: int) -> Iterator[list[str]]:
    """Each leaves room for a translation of twice its tokens."""
    limit = min(prompt_tokens(window) // 3, reply_tokens(window))
    batch: list[str] = []
    for text in texts:
        if batch and count_tokens("\n".join([*batch, text])) > limit:
            yield batch
            batch = []
        batch.append(text)
    if batch:
        yield batch


def _is_faithful(english: str, translation: str, language: str | None) -> bool:
    """What can be checked without knowing the language: the checker reads English only."""
    formulas = [english[start:end] for start, end in formula_spans(english)]
    negation_lost = _NEGATION.search(english) and not _CHINESE_NEGATION.search(translation)
    return (
        (language is None or any(script.search(translation) for script in _SCRIPTS.values()))
        and len(english) // 8 <= len(translation) <= (1 if language else 2) * len(english) + 20
        and _figures(english) == _figures(translation)
        and _names(english) <= _latin_words(translation)
        and _names(translation) <= _latin_words(english)
        and all(formula in translation for formula in formulas)
        and not (language == "Chinese" and negation_lost)
        and translation.count("://") == english.count("://")
        and not re.search(r"[\[【]\d+[\]】]", translation)
    )


def _figures(text: str) -> set[str]:
    """Without separators between thousands, and with a point before the decimals."""
    figures = _FIGURE.findall(text.replace("％", "%"))
    return {re.sub(r",(?=\d{3}\b)| ", "", figure).replace(",", ".") for figure in figures}


def _latin_words(text: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in _LATIN_WORD.findall(text)}


def _names(text: str) -> set[str]:
    """Words with a capital or a digit inside: SwiftSage, GPT, T5."""
    return _latin_words(
        " ".join(w for w in _LATIN_WORD.findall(text) if w[1:] != w[1:].lower() or not w.isalpha())
    )


def _abbreviations(text: str) -> set[str]:
    """English often abbreviates what another language spells out: LLMs, AI."""
    return _latin_words(" ".join(re.findall(r"\b[A-Z]{2,4}s?\b", text)))
