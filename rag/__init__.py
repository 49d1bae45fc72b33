"""Ask questions about paper abstracts."""
