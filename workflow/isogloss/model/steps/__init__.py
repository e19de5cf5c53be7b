"""The steps that all analyses share, from a checkpoint to tokens, hidden states and directions."""
