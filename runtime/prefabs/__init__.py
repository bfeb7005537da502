"""Prefabs, their instances and overrides. Nothing here reads a file."""
