"""Mesh, Texture and Material: the assets that a program makes from its own data."""
