"""Inspector parts for particular components: sections under their fields, and widgets. See `EditorRegistry`."""
