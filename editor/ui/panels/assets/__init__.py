"""The asset browser."""
