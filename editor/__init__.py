"""The Greenroom editor."""
