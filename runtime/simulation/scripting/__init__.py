"""Users' scripts: loading them, calling their hooks, and saying where they failed."""
