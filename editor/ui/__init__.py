"""The editor's panels and viewport tools."""
