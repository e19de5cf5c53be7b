"""Content hashes, keys and the record beside each output."""
