"""The Table panel: the selection with a row an object and a column a field."""
