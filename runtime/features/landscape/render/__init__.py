"""All of this feature that touches OpenGL."""
