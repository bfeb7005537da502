"""Meshes, materials, images and clips, their readers, and the cache. No GL."""
