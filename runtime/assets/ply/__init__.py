"""Stanford PLY files."""
