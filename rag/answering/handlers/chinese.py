"""Chinese questions with no LLM to translate them. The reader and reranker know only English."""

import re
from dataclasses import replace

from rag.answer import Evidence
from rag.answering.aspects import aspect, gist, sentences_of
from rag.answering.closest import by_meaning, by_words
from rag.answering.compose import quoted
from rag.answering.handlers.candidates import with_sentences
from rag.answering.reply import Context, Reply, not_found
from rag.answering.understanding.intent import Intent
from rag.answering.understanding.names import is_coinage, mentions_name, written_names
from rag.paper import Paper
from rag.retrieval.ranking import Candidate, searchable_text
from rag.retrieval.weights import coverage, term_weights
from rag.settings import MULTILINGUAL_EMBEDDER
from rag.text.terms import is_chinese, terms

HOW_TO_SWITCH = (
    "This library's embedder reads only English. To ask in Chinese, set RAG_LLM_MODEL to a "
    "model that knows it, or run "
    f"`rag reindex --embedder {MULTILINGUAL_EMBEDDER}`. "
    "（当前向量模型只支持英文：请设置 RAG_LLM_MODEL，或运行上述命令。）"
)
_UNCHECKED = (
    "These are the closest sentences. Whether they answer a Chinese question is checked only "
    "with an LLM. （以上是最接近的句子，未核实是否回答了问题。）"
)
_LEAST_COSINE = 0.5
_COSINE_GAP = 0.08
_LEAST_SHARED = 0.2  # of the question's character pairs, many of which straddle two words
_ASKS_FOR_A_FIGURE = re.compile("多少|多大|多快|多久|几[个种倍]")


def answer_in_chinese(intent: Intent, context: Context) -> Reply:
    store = context.store
    found = [] if intent.papers else context.find(intent.text, 5, intent.filters, "fused")
    names = [name for name in written_names(intent.text) if is_coinage(name)]
    paper = intent.papers[0] if intent.papers else _only_holder(names, found, context)
    if paper:
        return Reply(
            blocks=(quoted(paper, _sentences(intent.text, paper, context)),),
            papers=(paper,),
            notices=(_UNCHECKED,) if store.embedder.multilingual else (_UNCHECKED, HOW_TO_SWITCH),
        )
    weights = term_weights(intent.text, store)
    nearest = max((candidate.cosine for candidate in found), default=0.0)

    def is_close(candidate: Candidate) -> bool:
        text = searchable_text(candidate.paper)
        if not all(mentions_name(candidate.paper, name) for name in names if len(name) > 4):
            return False
        if is_chinese(text) and coverage(weights, text) >= _LEAST_SHARED:
            return True
        return candidate.cosine >= max(_LEAST_COSINE, nearest - _COSINE_GAP)

    if not (close := list(filter(is_close, found))):
        return not_found(found, "No abstract was found for this. （未找到相关摘要。）")
    reply = with_sentences("The closest papers （最接近的论文）:", intent.text, close, context)
    return replace(reply, notices=(_UNCHECKED,))


def _only_holder(names: list[str], found: list[Candidate], context: Context) -> Paper | None:
    """The one paper in the library that has all of these names."""
    holders = context.store.having([terms(name) for name in names]) if names else []
    return next((c.paper for c in found if [c.paper.id] == holders), None)


def _sentences(question: str, paper: Paper, context: Context) -> list[Evidence]:
    store = context.store
    if store.embedder.multilingual:
        chosen = by_meaning(question, paper, store, 2)
    elif is_chinese(paper.abstract):
        return by_words(question, [paper], store)
    else:
        chosen = [gist(paper), *by_words(question, [paper], store)]
    if _ASKS_FOR_A_FIGURE.search(question) or not store.embedder.multilingual:
        figures = [s for s in sentences_of(paper) if re.search(r"(?<![\w-])\d", s.quote)]
        chosen += filter(None, [aspect(paper, "results"), *figures[:1]])
    return list(dict.fromkeys(chosen))[:3]
