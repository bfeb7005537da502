"""The viewport, in which a scene is laid out. `extending.py` explains how to add a tool or an overlay."""
