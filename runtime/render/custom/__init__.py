"""Draws with users' shaders: on meshes, and over the whole picture."""
