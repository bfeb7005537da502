"""The list of what an export could not carry."""

from collections import defaultdict

_NAMES_SHOWN = 3


class Losses:
    def __init__(self) -> None:
        self._objects: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, what: str, object_name: str = "") -> None:
        self._objects[what].extend([object_name] if object_name else [])

    def lines(self) -> list[str]:
        """One for each kind of loss, with the first few objects that it concerns."""
        lines = []
        for what, names in self._objects.items():
            more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
            lines.append(f"{what} ({', '.join(names[:_NAMES_SHOWN])}{more})" if names else what)
        return lines
