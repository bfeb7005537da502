"""Greenroom beside its peers. Each file in `cases` has a function `measure` that yields rows."""
