"""Object bounds, and the edits that position objects."""
