"""Ready menus and a HUD, made of ordinary widgets and reactions."""

from typing import Any

from greenroom.features.reactions.reactions import Reactions
from greenroom.features.text.text import Text
from greenroom.features.ui.widgets import INK, Bar, Button, Panel, Picture, Slider, Toggle
from greenroom.scene.objects import GameObject
from greenroom.simulation.saves import FULLSCREEN

_VOLUMES = {"Volume": "volume", "Music": "music_volume", "Effects": "effects_volume"}
_DIM = (0.02, 0.025, 0.04, 0.55)


def label(text: str = "Label", **values: Any) -> Text:
    usual: dict[str, Any] = {"size": 20, "color": INK, "anchor": "center", "margin": 0}
    return Text(text=text, **usual | values)


def group(**values: Any) -> Panel:
    """A panel that only arranges."""
    usual: dict[str, Any] = {"color": (0, 0, 0, 0), "width_mode": "fit", "height_mode": "fit"}
    return Panel(**usual | values)


def _screen(**values: Any) -> Panel:
    return group(width_mode="fill", height_mode="fill", corner_radius=0, shadow=0, **values)


def _switch(target: GameObject, mode: str = "activate") -> dict[str, Any]:
    return {"type": "activate", "target": target, "mode": mode}


def _react(obj: GameObject, when: Any, *dos: Any, **options: Any) -> None:
    (obj.get(Reactions) or obj.add(Reactions())).add(when, *dos, **options)


def _card(parent: GameObject, name: str, heading: str, width: float, size: float = 36) -> GameObject:
    card = parent.create(
        name, Panel(size=(width, 400), height_mode="fit", layout="column", padding=(36, 32), menu=True)
    )
    card.create(f"{name} heading", label(heading, size=size, bold=True, offset=(0, -6)))
    return card


def _button(card: GameObject, text: str, *dos: Any, **values: Any) -> GameObject:
    button = card.create(text, Button(text=text, size=(240, 52), width_mode="fill", **values))
    _react(button, "click", *dos)
    return button


def _add_options(screen: GameObject, main: GameObject) -> None:
    card = _card(screen, "Options menu", "Options", 480)
    card.active = False
    for text, name in _VOLUMES.items():
        row = card.create(f"{text} row", group(layout="row", justify="spread", width_mode="fill"))
        row.create(f"{text} label", label(text))
        row.create(text, Slider(size=(290, 36), value=1, state_name=name))
    card.create("Full screen", Toggle(text="Full screen", size=(240, 44), width_mode="fill", state_name=FULLSCREEN))
    back = _switch(card, "deactivate"), _switch(main)
    _button(card, "Back", *back)
    _react(card, "cancelled", *back)
    _button(main, "Options", _switch(main, "deactivate"), _switch(card))


def title_menu(top: GameObject) -> None:
    """It holds the level paused until Play."""
    top.add(_screen(color=_DIM, pauses=True))
    main, close = _card(top, "Main menu", "My Game", 400, 52), _switch(top, "deactivate")
    _button(main, "Play", close)
    resume = _button(main, "Continue", "load", disabled=True)
    _react(resume, "start", {"type": "set", "field": "Button.disabled", "value": False}, condition={"name": "has_save"})
    _add_options(top, main)
    _react(main, "cancelled", {"type": "call", "target": _button(main, "Quit", "quit"), "method": "Button.focus"})
    _react(top, "loaded", close)


def pause_menu(top: GameObject) -> None:
    screen = top.create("Pause screen", _screen(color=_DIM, pauses=True), active=False)
    main, close = _card(screen, "Main menu", "Paused", 360), _switch(screen, "deactivate")
    _button(main, "Resume", close)
    _button(main, "Save", "save", close)
    _add_options(screen, main)
    _button(main, "Quit", "quit")
    _react(main, "cancelled", close)
    _react(top, {"type": "key", "button": "pause"}, _switch(screen))


def hud(top: GameObject) -> None:
    top.add(_screen(padding=(24, 24)))
    health = Bar(anchor="top_left", size=(280, 28), text="{value:.0f}", value=100, maximum=100, state_name="health")
    fill = {"type": "count", "name": "health", "operation": "set", "amount": 100}
    _react(top.create("Health", health), "start", fill, condition={"name": "health", "test": "<=", "value": 0})
    shape = {"layout": "row", "padding": (16, 6), "gap": 10, "corner_radius": 24, "shadow": 0}
    coins = top.create("Coins", group(anchor="top_right", color=(0.03, 0.04, 0.06, 0.7), **shape))
    coins.create("Coin icon", Picture(size=(20, 20), color=(1.0, 0.78, 0.22), corner_radius=10))
    coins.create("Coin count", label("{coins}", show_values=True, size=24, bold=True))
