"""Scene files and linked Actors. No GL."""
