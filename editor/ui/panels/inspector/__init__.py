"""The fields of the selected objects."""
