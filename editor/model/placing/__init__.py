"""Where things are, and the edits that put them in place."""
