"""Levels of detail: coarser index lists over the vertices of a mesh, their cache, and the choice among them."""
