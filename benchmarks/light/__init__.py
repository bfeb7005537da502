"""Indirect light and reflections, compared with a path tracer. See docs/rendering-accuracy.md."""
