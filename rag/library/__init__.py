"""What is stored: records, vectors, the keyword index and Chroma."""
