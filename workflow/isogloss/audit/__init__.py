"""Traces results to their sources, and checks that nothing behind them has changed.

The entry point is `verdict.audit`. `graph` builds a graph from the provenance records, `integrity` checks the
files' hashes, and `currency` compares the recorded jobs with the current config. `reproduction` computes
results again, and `export` packs them.
"""
