"""Checkpoints, tokenizers and forward passes. Only this package imports torch."""
