"""Fits abstracts, the conversation and the reply into the LLM's window."""

from collections.abc import Sequence
from dataclasses import dataclass

from rag.answer import Answer, Evidence
from rag.answering.drafting import prompts
from rag.errors import LLMError
from rag.models.llm import Message
from rag.models.tokens import count_tokens, truncate
from rag.paper import Paper
from rag.text.formulas import plain
from rag.text.sentences import sentence_spans

_MARGIN = 1.25  # other tokenizers spend more than tiktoken, above all on digits
_TEMPLATE_TOKENS = 32
_LONGEST_REPLY = 4096
_TURNS = 3
_TURN_TOKENS = 60
_TITLE_TOKENS = 50
_KEY_SENTENCES = 5
_KEY_SENTENCE_TOKENS = 120
_SHORTEST_EXCERPT = 80


@dataclass(frozen=True)
class Prompt:
    messages: list[Message]
    papers: Sequence[Paper]  # those that it holds: papers[0] is [1]
    reply_tokens: int
    shortened: bool  # some abstract is cut or left out


def reply_tokens(window: int) -> int:
    return min(window // 4, _LONGEST_REPLY)


def prompt_tokens(window: int) -> int:
    """By tiktoken's count."""
    return int((window - reply_tokens(window)) / _MARGIN) - _TEMPLATE_TOKENS


def fit(
    question: str,
    papers: Sequence[Paper],
    key_sentences: Sequence[Evidence],
    history: Sequence[Answer],
    window: int,
) -> Prompt:
    """What gives way, in order: older turns, abstracts' other sentences, the last papers."""
    room = prompt_tokens(window)
    turns = _recent_turns(history, room // 8)
    for kept in range(len(papers), 0, -1):
        shown = papers[:kept]
        titles = [truncate(plain(paper.title), _TITLE_TOKENS) for paper in shown]
        keys = _key_lines(key_sentences, shown, room // 4)
        frame = prompts.answer(question, [(title, "") for title in titles], keys, turns)
        free = room - sum(count_tokens(message["content"]) for message in frame) - 2 * kept
        if free < _SHORTEST_EXCERPT * kept:
            continue
        whole = [plain(paper.abstract) for paper in shown]
        sizes = [count_tokens(text) for text in whole]
        texts = [
            text if size <= share else excerpt(paper, key_sentences, share)
            for paper, text, size, share in zip(
                shown, whole, sizes, _shares(sizes, free), strict=True
            )
        ]
        messages = prompts.answer(question, list(zip(titles, texts, strict=True)), keys, turns)
        return Prompt(messages, shown, reply_tokens(window), kept < len(papers) or texts != whole)
    raise LLMError(
        f"The question and one abstract do not fit in the LLM's window of {window} tokens. "
        "Ask a shorter question, or raise RAG_LLM_WINDOW and the server's context size."
    )


def excerpt(paper: Paper, key_sentences: Sequence[Evidence], limit: int) -> str:
    """Whole sentences within `limit` tokens: the key ones, then from the start."""
    keys = [key for key in key_sentences if key.paper_id == paper.id]

    def is_key(span: tuple[int, int]) -> bool:
        return any(key.start < span[1] and span[0] < key.end for key in keys)

    chosen: dict[int, str] = {}
    for start, end in sorted(sentence_spans(paper.abstract), key=lambda span: not is_key(span)):
        text = plain(paper.abstract[start:end])
        text = text if chosen else truncate(text, limit - 1)
        if (cost := count_tokens(text) + 1) <= limit:
            chosen[start] = text
            limit -= cost
    return " ".join(chosen[start] for start in sorted(chosen))


def _shares(sizes: Sequence[int], total: int) -> list[int]:
    """Equal shares, with what short abstracts leave going to the long ones."""
    shares = [0] * len(sizes)
    for done, index in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        shares[index] = min(sizes[index], total // (len(sizes) - done))
        total -= shares[index]
    return shares


def _key_lines(
    key_sentences: Sequence[Evidence], papers: Sequence[Paper], limit: int
) -> list[tuple[int, str]]:
    numbers = {paper.id: number for number, paper in enumerate(papers, 1)}
    lines = []
    for key in [key for key in key_sentences if key.paper_id in numbers][:_KEY_SENTENCES]:
        text = truncate(plain(key.quote), _KEY_SENTENCE_TOKENS)
        if (limit := limit - count_tokens(text)) >= 0:
            lines.append((numbers[key.paper_id], text))
    return lines


def _recent_turns(history: Sequence[Answer], limit: int) -> list[tuple[str, str]]:
    """Without their citations, whose numbers would now mean other papers."""
    turns: list[tuple[str, str]] = []
    for earlier in reversed(history[-_TURNS:]):
        said = " ".join(claim.text for claim in earlier.claims if claim.verdict == "supported")
        turn = truncate(earlier.question, _TURN_TOKENS), truncate(said, _TURN_TOKENS)
        if (limit := limit - sum(map(count_tokens, turn))) < 0:
            break
        turns.insert(0, turn)
    return turns
