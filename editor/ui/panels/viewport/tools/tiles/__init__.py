"""Painting tile maps."""
