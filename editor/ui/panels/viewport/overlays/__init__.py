"""How components show in the viewport, one class of component a file."""
