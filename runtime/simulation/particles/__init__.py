"""Particles: when they are born, and how they move."""
