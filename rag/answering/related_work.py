"""A related-work draft from chosen papers: grouped by theme, with every sentence cited."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from rag.answer import Answer, Block, Claim, Line, parts_of
from rag.answering.aspects import gist
from rag.answering.attribution import attributed, with_authors
from rag.answering.compose import number, number_claim, papers_phrase, with_ids
from rag.answering.drafting.citations import capitalised
from rag.answering.topics import topics_of
from rag.display import reference
from rag.errors import InputError
from rag.library.export import citation_keys, export, latex_escape
from rag.library.store import Store
from rag.paper import Filters, Paper
from rag.settings import Settings
from rag.text.formulas import formula_spans, plain

if TYPE_CHECKING:
    from rag.answering.checking.checker import Checker
    from rag.models.llm import LLM


@dataclass(frozen=True, repr=False)
class RelatedWork:
    """`papers[0]` is [1]. `answer` also holds any notices and withheld sentences."""

    answer: Answer

    @property
    def blocks(self) -> tuple[Block, ...]:
        return self.answer.blocks

    @property
    def papers(self) -> list[Paper]:
        return self.answer.sources

    @property
    def markdown(self) -> str:
        def cite(claim: Claim) -> str:
            return " " + "".join(f"[{n}]" for n in claim.citations)

        body = self._paragraphs(_markdown_escape, cite, "### {}".format)
        entries = [f"{n}. {_markdown_escape(reference(p))}" for n, p in enumerate(self.papers, 1)]
        return "\n\n".join(["## Related work", *body, "### References", "\n".join(entries)]) + "\n"

    @property
    def latex(self) -> str:
        """A section whose `\\cite` keys are those of `bibtex`."""
        keys = citation_keys(self.papers)

        def cite(claim: Claim) -> str:
            return "~\\cite{" + ",".join(keys[self.papers[n - 1].id] for n in claim.citations) + "}"

        body = self._paragraphs(latex_escape, cite, "\\paragraph{{{}}}".format)
        return "\n\n".join(["\\section{Related Work}", *body]) + "\n"

    @property
    def bibtex(self) -> str:
        return export(self.papers, "bibtex")

    def __repr__(self) -> str:
        return self.markdown

    def _repr_html_(self) -> str:
        return self.answer._repr_html_()

    def _paragraphs(
        self,
        escape: Callable[[str], str],
        cite: Callable[[Claim], str],
        heading: Callable[[str], str],
    ) -> Iterator[str]:
        for block in self.blocks:
            text = " ".join(
                escape(part)
                if isinstance(part, str)
                else f"{escape(part.text.removesuffix('.'))}{cite(part)}."
                for part in parts_of(block)
            )
            yield heading(text) if isinstance(block, Line) and block.style == "heading" else text


def draft(
    store: Store,
    papers: Sequence[Paper],
    *,
    llm: "LLM | None",
    checker: "Checker | None",
    settings: Settings,
) -> RelatedWork:
    """One sentence a paper: the LLM's if it passes the checker, else the paper's own, quoted."""
    papers = with_ids(papers)
    if not papers or not all(paper.abstract.strip() for paper in papers):
        raise InputError("Related work is drafted from abstracts. Choose papers that have one.")
    describer = None
    if llm and checker:
        from rag.answering.drafting.describing import Describer

        describer = Describer(llm, checker)
    blocks: list[Block] = []
    themes = _themes(store, papers)
    for label, members in themes:
        claims = []
        for index, paper in enumerate(members):
            if claim := describer.describe(paper) if describer else None:
                claims.append(replace(claim, text=with_authors(paper, claim.text, first=not index)))
            else:
                claims.append(attributed(paper, gist(paper), first=not index))
        if len(themes) > 1:
            blocks.append(Line((capitalised(label),), "heading"))
        blocks.append(Line(tuple(claims)))
    numbered, cited = number(blocks, papers)
    known = {paper.id: paper for paper in papers}
    withheld = describer.withheld if describer else []
    return RelatedWork(
        Answer(
            question=f"Related work on {papers_phrase(len(papers))}",
            status="answered",
            kind="related_work",
            blocks=numbered,
            sources=cited,
            withheld=[number_claim(claim, known, cited) for claim in withheld],
            notices=describer.notices if describer else [],
        )
    )


def _themes(store: Store, papers: Sequence[Paper]) -> list[tuple[str, list[Paper]]]:
    """Within a theme, the oldest paper comes first."""
    by_id = {paper.id: paper for paper in papers}
    vectors = dict(zip(*store.paper_vectors(Filters(ids=tuple(by_id))), strict=True))
    if missing := [paper for paper in papers if paper.id not in vectors]:
        texts = [plain(f"{paper.title}. {paper.abstract}") for paper in missing]
        embedded = store.embedder.embed_documents(texts)
        vectors.update(zip((paper.id for paper in missing), embedded, strict=True))

    def get(ids: Sequence[str]) -> list[Paper]:
        return [by_id[paper_id] for paper_id in ids]

    count = round(len(papers) ** 0.5)
    topics = topics_of(store, list(vectors), np.stack(list(vectors.values())), get, count)
    return [(t.label, sorted(get(t.paper_ids), key=lambda p: p.year or 0)) for t in topics]


def _markdown_escape(text: str) -> str:
    """Formulas stay formulas, but cannot hold a tag or a link for a viewer that has no maths."""
    text = " ".join(text.split())
    pieces, done = [], 0
    for start, end in [*formula_spans(text), (len(text), len(text))]:
        pieces.append(re.sub(r"([\\`*_\[\]<>$|~&#])", r"\\\1", text[done:start]))
        pieces.append(re.sub(r"(<(?=[A-Za-z/!?])|\](?=\())", r"\1 ", text[start:end]))
        done = end
    return "".join(pieces)
