"""What the left button does in the viewport, one tool a file."""
