"""Answers drafted by an LLM, of which only checked sentences are shown."""
