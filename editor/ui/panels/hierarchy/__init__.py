"""The tree of the scene's objects."""
