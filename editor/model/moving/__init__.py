"""Moving and renaming files, so that whatever refers to them follows."""
