"""Decides whether abstracts support a sentence, and finds the words that do."""
