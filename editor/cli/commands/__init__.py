"""One file a command. Each has a function called `command`, whose docstring is its help."""
