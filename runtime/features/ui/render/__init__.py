"""Draws the widgets."""
