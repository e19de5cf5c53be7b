"""What all figures share. A figure is drawn from tables, and analyses nothing itself."""
