"""The viewport's settings, remembered between runs."""

from typing import Annotated, Literal

import msgspec

from greenroom.editor.model.settings import Settings

LEAST_STEP, GREATEST_STEP = 1e-4, 1e4
Step = Annotated[float, msgspec.Meta(ge=LEAST_STEP, le=GREATEST_STEP)]
Mode = Literal["lit", "unlit", "wireframe", "normals"]
Quality = Literal["auto", "low", "medium", "high", "ultra"]


class Preferences(msgspec.Struct, omit_defaults=True):
    mode: Mode = "lit"
    quality: Quality = "auto"
    grid: bool = True
    icons: bool = True
    colliders: bool = False
    contacts: bool = False
    velocities: bool = False
    sleeping: bool = False
    camera_preview: bool = True
    middle_button_orbits: bool = False
    about_centre: bool = False
    snap: bool = False
    absolute_grid: bool = False
    move_step: Step = 1.0
    turn_step: Step = 15.0
    scale_step: Step = 0.1
    snap_to_surface: bool = False
    turn_to_surface: bool = False
    fly_speed: Step = 6.0

    @classmethod
    def read(cls, settings: Settings) -> "Preferences":
        try:
            return msgspec.convert(settings.get("viewport", {}), cls)
        except msgspec.ValidationError:
            return cls()

    def write(self, settings: Settings) -> None:
        settings.set("viewport", msgspec.to_builtins(self))

    def toggle(self, name: str) -> None:
        setattr(self, name, not getattr(self, name))
