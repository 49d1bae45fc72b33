"""Text of abstracts: clean-up, formulas, sentences, chunks and labels."""
