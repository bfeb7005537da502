"""Users' shader files, read without OpenGL."""
