"""What each job reads, and whether its outputs are current."""
