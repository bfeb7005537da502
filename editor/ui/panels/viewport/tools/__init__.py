"""Viewport tools for the left mouse button, one per file."""
