"""Invented papers, and the writer run on a scripted reply about them."""

from rag.answer import Claim, parts_of
from rag.answering.checking.checker import load_checker
from rag.answering.compose import number
from rag.answering.drafting.writer import write
from rag.display import plain_text
from rag.paper import Paper
from tests.llm_server import LLMServer

QUILLNET = Paper(
    id="quill",
    title="QuillNet: Reading Old Handwriting",
    abstract=(
        "Old manuscripts are hard to read. We propose QuillNet, a network that transcribes "
        "medieval handwriting. QuillNet reaches 94.5% accuracy on parish records. "
        "QuillNet is evaluated on parish records and court rolls. "
        "We show that pretraining on printed books helps with faded ink."
    ),
)
TIDECAST = Paper(
    id="tide",
    title="TideCast: Forecasting Coastal Floods",
    abstract=(
        "We introduce TideCast, a model that forecasts coastal floods. TideCast reduces the "
        "forecast error by 31%. The model was trained on 8 GPUs. "
        "TideCast gives each harbour a risk score in [0, 1]."
    ),
)
PAPERS = [QUILLNET, TIDECAST]
READS = "QuillNet transcribes medieval handwriting"
FORECASTS = "TideCast forecasts coastal floods"


def drafts_from(server, question="What do these papers do?", papers=PAPERS, settings=None, **more):
    settings = server.settings(**settings or {})
    llm = server.llm(llm_window=settings.llm_window)
    checker = load_checker(settings)
    return list(write(question, papers, llm=llm, checker=checker, settings=settings, **more))


def drafts(reply, *arguments, **more):
    with LLMServer(reply) as server:
        return drafts_from(server, *arguments, **more)


def final(reply, *arguments, **more):
    return drafts(reply, *arguments, **more)[-1]


def claims(draft):
    return [part for block in draft.blocks for part in parts_of(block) if isinstance(part, Claim)]


def cited(draft):
    return [sorted({evidence.paper_id for evidence in claim.evidence}) for claim in claims(draft)]


def shown(draft):
    return plain_text(number(draft.blocks, PAPERS)[0])
