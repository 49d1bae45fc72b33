"""The embedder, the reranker, the entailment model and the LLM client."""
