"""One handler for each kind of question: an `Intent` in, a `Reply` out."""
