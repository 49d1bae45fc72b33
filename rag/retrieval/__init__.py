"""Finding papers: keyword and vector search, fused and reranked."""
