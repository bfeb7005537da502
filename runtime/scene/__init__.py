"""Objects, transforms, fields and changes. No GL and no files."""
