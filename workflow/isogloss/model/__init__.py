"""Checkpoints, tokenizers and forward passes. Only this package and the sentence encoder import torch."""
