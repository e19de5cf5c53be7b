"""The file formats under results/."""
