"""The Changes panel, with its marks in the hierarchy and its ghosts in the viewport."""
