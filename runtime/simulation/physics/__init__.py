"""Colliders, their events, queries and bodies."""
