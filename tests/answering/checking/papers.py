"""Invented abstracts for the checker's tests."""

from rag.paper import Paper

HERON = Paper(
    id="heron",
    title="Heron: Pruning the Attention Cache While Decoding",
    authors=("A. Author",),
    year=2024,
    abstract=(
        "Long prompts fill the memory of language models. "
        "We propose Heron, a method that evicts stale entries from the attention cache. "
        "It needs no retraining. "
        "Our method reduces memory use by 21% and latency by 12%. "
        "Decoding is 3x faster than with FullCache, and prefill is up to 5x faster. "
        "Accuracy reaches 71.4% and 64.2% on LongQA and NeedleSet, respectively. "
        "We evaluate on 14 tasks with 6 models of 1.5B parameters. "
        "Heron outperforms WindowKV on most tasks."
    ),
)
OTTER = Paper(
    id="otter",
    title="Forecasting River Floods from Satellite Images",
    abstract=(
        "Floods are hard to predict in regions without gauges. "
        "We introduce Otter, a graph network that forecasts river levels from satellite images. "
        "The model is trained on 40,000 storms from Europe, Asia and Africa. "
        "It gives warnings 2-4 days earlier than hydrological simulators. "
        "Our approach lowers the forecast error by 35%."
    ),
)
