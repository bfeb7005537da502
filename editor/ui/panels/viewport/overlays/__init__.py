"""Viewport overlays for components, one class of component per file."""
