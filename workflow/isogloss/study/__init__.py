"""The config, and what follows from it: sources, settings and resource requests."""
