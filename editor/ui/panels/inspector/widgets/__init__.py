"""A widget for each FieldType of field. A file here adds its own with `registry.widget_for`."""
