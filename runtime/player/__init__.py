"""The window and loop that play a scene."""
