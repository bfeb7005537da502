"""All scene drawing, one file a pass. Importing this package alone loads no GL."""
