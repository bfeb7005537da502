"""Reflections of the surroundings, from the picture itself and from captures that are placed automatically."""
