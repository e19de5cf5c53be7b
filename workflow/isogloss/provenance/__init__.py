"""Keys, the store, records and the audit. Nothing here knows an analysis: it reads the rules."""
