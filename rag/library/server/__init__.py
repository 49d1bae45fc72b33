"""A library kept on a Chroma server, with a copy on each machine that uses it."""
