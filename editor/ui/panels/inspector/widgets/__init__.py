"""An inspector widget for each field type. `built_in.py` registers them with `EditorRegistry.add_widget`."""
