"""Diff and merge. Both work on what scene files hold: no code runs, and linked sources need not exist."""
