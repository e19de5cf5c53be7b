"""A study's numbers, tables, methods and references, as files for a paper."""
