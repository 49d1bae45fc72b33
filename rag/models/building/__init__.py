"""Turns a published model into an ONNX graph. Imported only on a model's first use."""
