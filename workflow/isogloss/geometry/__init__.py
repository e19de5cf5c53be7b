"""The mathematics: arrays in, results out, no files."""
