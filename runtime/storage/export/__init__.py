"""A scene as a GLB file. It works from a snapshot, so it can run on a thread."""
