"""Diff and merge of scene files. Both work on file content alone: no code runs, and prefabs need not exist."""
