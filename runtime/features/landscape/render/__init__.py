"""The OpenGL code of the landscape feature."""
