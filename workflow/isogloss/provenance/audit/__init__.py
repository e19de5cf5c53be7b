"""Traces results to their sources, and checks that nothing behind them has changed."""
