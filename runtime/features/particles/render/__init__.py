"""The OpenGL code of the particles feature."""
