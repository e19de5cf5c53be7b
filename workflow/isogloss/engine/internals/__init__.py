"""The only code that uses Snakemake's undocumented internals. pyproject.toml bounds its version for this."""
