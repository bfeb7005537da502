"""The view in which a scene is laid out. `extending.py` says how to add a tool or an overlay."""
