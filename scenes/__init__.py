"""Sample scenes."""
