"""Errors, files, paths, arrays and kernels. Nothing here knows of scenes."""
