"""Holds a game's saves and lasting settings: in memory, and on disk too once a window's run has named a folder."""

import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from math import isfinite
from typing import Any

import msgspec

from greenroom.core.errors import FileError, GreenroomError
from greenroom.core.files import decode_json, read_file, write_file

MOST_SLOTS = 99
MAX_BYTES = 32 << 20
FULLSCREEN, ERROR = "setting_fullscreen", "save_error"
_VOLUMES = ("volume", "music_volume", "effects_volume", "ui_volume", "voice_volume")
_SETTINGS_FILE = "settings.json"

Settings = dict[str, bool | int | float | str]


def settings_in(state: Mapping[Any, Any]) -> Settings:
    return {name: value for name, value in state.items() if _is_setting(name) and _fits_json(value)}


def _fits_json(value: Any) -> bool:
    return isfinite(value) if type(value) is float else type(value) in (bool, int, str)


def _is_setting(name: object) -> bool:
    return isinstance(name, str) and (name in _VOLUMES or name.startswith("setting_"))


def is_players_own(name: object) -> bool:
    """Whether a value of `scene.state` belongs to the player and not to one game, so that loading leaves it alone."""
    return _is_setting(name) or (isinstance(name, str) and bool(re.fullmatch(rf"has_save(_\d+)?|{ERROR}", name)))


def flag_of(slot: int) -> str:
    """The name in `scene.state` that is True while a slot holds a save."""
    return "has_save" if slot == 1 else f"has_save_{slot}"


class Saves:
    # A copy of a scene never writes to the disk.
    __transient__ = ("_folder", "_written")
    _folder: str | None = None
    _written: Settings | None = None

    def __init__(self) -> None:
        self.files: dict[int, bytes] = {}
        self.refused: set[int] = set()
        """The slots that could not be loaded."""
        self.project: str | None = None
        """The folder that a save's paths start from."""

    def start(self, state: dict[Any, Any], files: Mapping[int, bytes], settings: Settings) -> None:
        self.files = dict(files)
        state |= settings | dict.fromkeys(map(flag_of, sorted(files)), True)

    def open(self, state: dict[Any, Any], folder: str) -> None:
        """Read everything now, so that a recording of the run can hold all that the run may load."""
        self._folder, files, settings = folder, {}, Settings()
        for slot in range(1, MOST_SLOTS + 1):
            if os.path.lexists(file := self.name_of(slot)):
                files[slot] = b""
                try:
                    files[slot] = read_file(file, MAX_BYTES)
                except GreenroomError as error:
                    print(error, file=sys.stderr)
        if os.path.lexists(file := f"{folder}/{_SETTINGS_FILE}"):
            try:
                settings = decode_json(read_file(file, MAX_BYTES), file, msgspec.json.Decoder(Settings).decode)
            except GreenroomError as error:
                print(f"The settings are back at their defaults. {error}", file=sys.stderr)
                with suppress(FileError):
                    _set_aside(file)
        self.start(state, files, settings_in(settings))
        self._written = settings_in(state)

    def name_of(self, slot: int) -> str:
        return f"{self._folder}/save{slot}.json" if self._folder else f"Save {slot}"

    def put(self, slot: int, content: bytes | None, *, is_sound: bool) -> None:
        """Write a slot, or with None empty it. What it held is kept: for good if it cannot be loaded."""
        file, former = self.name_of(slot), self.files.get(slot)
        if self._folder:
            if former is not None and (slot in self.refused or not is_sound):
                _set_aside(file)
            elif former is not None:
                write_file(file.removesuffix(".json") + ".previous.json", former)
            _remove(file) if content is None else write_file(file, content)
        self.refused.discard(slot)
        if content is None:
            self.files.pop(slot, None)
        else:
            self.files[slot] = content

    def write_settings(self, state: Mapping[Any, Any]) -> None:
        if self._folder and (settings := settings_in(state)) != self._written:
            self._written = settings
            try:
                write_file(f"{self._folder}/{_SETTINGS_FILE}", msgspec.json.format(msgspec.json.encode(settings)))
            except FileError as error:
                print(f"The settings were not kept. {error}", file=sys.stderr)


def _set_aside(file: str) -> None:
    names = (f"{file.removesuffix('.json')}.unreadable{number}.json" for number in count(1))
    try:
        os.rename(file, next(name for name in names if not os.path.lexists(name)))
    except FileNotFoundError:
        return
    except OSError as error:
        raise FileError(f"Cannot move {file} out of the way: {error.strerror}.") from error


def _remove(file: str) -> None:
    try:
        os.remove(file)
    except FileNotFoundError:
        return
    except OSError as error:
        raise FileError(f"Cannot delete {file}: {error.strerror}.") from error
