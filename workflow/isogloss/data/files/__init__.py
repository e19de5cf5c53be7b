"""Reads the user's own files, as people save or type them."""
