from ..scene.component import Component


class Script(Component, abstract=True):
    """Behaviour. Subclass it, declare fields as annotated attributes, and define the hooks that you need."""

    __slots__ = ()

    def start(self) -> None:
        """Called once, before the script's first update."""

    def update(self, dt: float) -> None:
        """Called every step, with its length in seconds."""
