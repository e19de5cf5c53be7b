"""The public sources: their pins, downloads and formats."""
