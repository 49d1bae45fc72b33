"""An LLM's checked wording in place of the quotes, for as much as it gets right."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rag.answer import Answer, Block, Claim, Table, parts_of
from rag.answering.checking.checker import load_checker
from rag.answering.compose import quoted
from rag.answering.drafting.writer import Draft, write
from rag.answering.reply import Key, Reply, not_stated
from rag.models.llm import LLM
from rag.settings import Settings
from rag.text.formulas import plain
from rag.text.terms import terms

_SHARE_OF_KEY_WORDS = 0.7


def reworded(
    question: str, quotes: Reply, history: Sequence[Answer], llm: LLM, settings: Settings
) -> Iterator[Reply]:
    """Growing replies, the last one final."""
    draft = Draft()
    for draft in write(
        question,
        quotes.papers,
        llm=llm,
        checker=load_checker(settings),
        settings=settings,
        history=history,
        key_sentences=[e for claim in _supported(quotes.blocks) for e in claim.evidence],
    ):
        if _supported(draft.blocks):
            yield replace(quotes, blocks=draft.blocks, withheld=draft.withheld)
    final = _final(quotes, draft)
    yield replace(final, withheld=draft.withheld, notices=(*quotes.notices, *draft.notices))


def _final(quotes: Reply, draft: Draft) -> Reply:
    claims = _supported(draft.blocks)
    if draft.declined and quotes.doubtful:
        return replace(not_stated(quotes.papers[0]), papers=quotes.papers)
    if draft.declined or not claims:
        return quotes
    if any(isinstance(block, Table) for block in quotes.blocks):
        return replace(quotes, blocks=(*draft.blocks, *quotes.blocks))
    # A true sentence can still miss the point, so what the draft left out is quoted after it.
    missed = [key.sentence for key in quotes.keys if not _says(claims, key)]
    additions = [
        quoted(paper, own)
        for paper in quotes.papers
        if (own := [sentence for sentence in missed if sentence.paper_id == paper.id])
    ]
    return replace(quotes, blocks=(*draft.blocks, *additions))


def _says(claims: list[Claim], key: Key) -> bool:
    sentence = key.sentence
    own = [c for c in claims if any(e.paper_id == sentence.paper_id for e in c.evidence)]
    if wanted := set(terms(key.words)):
        said = set(terms(plain(" ".join(claim.text for claim in own))))
        return len(wanted & said) >= _SHARE_OF_KEY_WORDS * len(wanted)
    return any(e.start < sentence.end and sentence.start < e.end for c in own for e in c.evidence)


def _supported(blocks: Sequence[Block]) -> list[Claim]:
    parts = (part for block in blocks for part in parts_of(block))
    return [part for part in parts if isinstance(part, Claim) and part.verdict == "supported"]
