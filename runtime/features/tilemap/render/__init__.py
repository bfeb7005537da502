"""The OpenGL code of this feature."""
