"""Measures the product through its public interface. Run it with `rag eval`."""
