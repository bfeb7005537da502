"""A widget for each Kind of field. A file here adds its own with `registry.widget_for`."""
