"""Errors, files, paths, arrays and kernels. Nothing here depends on scenes."""
