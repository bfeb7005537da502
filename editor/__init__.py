"""The Greenroom editor. It is reached through the `greenroom` command, and has no public names."""

__all__: list[str] = []
