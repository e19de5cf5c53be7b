"""The `isogloss` command."""
