"""Rewinding Play: what a run keeps of its past, and going back to any moment of it."""
