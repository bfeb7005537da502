"""Scene files: reading, writing, comparing and exporting. No GL."""
