"""The renderer. Importing this package alone does not load OpenGL."""
