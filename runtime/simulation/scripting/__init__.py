"""User scripts: loading them, calling their hooks, and reporting their errors."""
