"""The editor's panels, each in its own file or folder."""
