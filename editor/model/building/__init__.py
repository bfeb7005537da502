"""Making a folder that runs a project with no Python."""
