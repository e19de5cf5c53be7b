"""The steps that every analysis rests on: from a checkpoint to tokens, states and directions."""
