"""Plug-ins: their public API, and the service that loads them."""
