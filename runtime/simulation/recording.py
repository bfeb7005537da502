"""Input recording, and the `*.replay.json` file format."""

import hashlib
from collections.abc import Callable
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct

from greenroom.core.errors import FormatError, InvalidValueError, did_you_mean
from greenroom.core.files import decode_json, read_file, write_file
from greenroom.core.paths import base_folder, joined_path, write_path
from greenroom.scene.values import shown

from .bindings import Bindings, Table
from .controls import BUTTONS, HALVES, PADS
from .input import EventKind
from .loop import Simulation
from .saves import MOST_SLOTS, Settings, settings_in
from .traces import Trace, Tracer, packed, unpacked

FORMAT = "greenroom-replay"
VERSION = 1
SUFFIX = ".replay.json"
MAX_BYTES = 256 << 20
MAX_STEPS = 60 * 60 * 60 * 24
"""A day, at sixty steps a second."""
_CHECK_EVERY = 60
_TRACES_IN_A_BLOCK = 300
_MAX_TRACED_BYTES = 64 << 20
"""Beyond this only fingerprints are kept, so that the longest recording still fits in a file."""

Step = Annotated[int, Meta(ge=0, le=MAX_STEPS)]
Number = Annotated[float, Meta(ge=-1e9, le=1e9)]


class Header(Struct):
    """What says whether the rest of a file can be read."""

    format: object = None
    version: object = None


class Recording(Struct, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    scene: Annotated[str, Meta(min_length=1, pattern=r"^[^\x00]*$")]
    """The scene's path: absolute in memory, and relative in the file."""
    seed: int = 0
    dt: Annotated[float, Meta(gt=0, le=1)] = 1 / 60
    steps: Step = 0
    bindings: Table = {}
    """The project's own bindings during the run. A replay uses these, whatever the project has by then."""
    saves: dict[Annotated[int, Meta(ge=1, le=MOST_SLOTS)], bytes] = {}
    settings: Settings = {}
    """The player's saves and settings as the run began."""
    events: list[tuple[Step, EventKind, str | Number, Number]] = []
    """The input events, each preceded by the number of steps run before it."""
    checks: list[tuple[Step, str]] = []
    """Pairs of a step count and the scene's fingerprint after that many steps."""
    traces: list[bytes] = []
    """A `Trace` for each step from the first, packed in blocks. A recording may have none."""


def fingerprint(simulation: Simulation) -> str:
    """A hash of the time, the random generator's state, and the exact world matrix of every active object."""
    graph = simulation.graph
    graph.transforms.propagate()
    columns = graph.transforms.columns
    ids, rows = columns.ids, np.flatnonzero(columns.active_in_hierarchy[: len(graph.transforms.owners)])
    # Sort by id, because an object's row depends on the scene's edit history.
    rows = rows[np.argsort(ids[rows])]
    digest = hashlib.sha256(repr((simulation.time, simulation.random.getstate())).encode())
    digest.update(columns.world[rows].tobytes())
    return digest.hexdigest()[:16]


class Recorder:
    """Steps a scene and records its input. The scene must not have been stepped before."""

    def __init__(
        self,
        simulation: Simulation,
        scene_file: str,
        seed: int,
        dt: float,
        journal: Callable[[Recording], None] | None = None,
    ) -> None:
        """A `journal` gets the recording before each step, and may take its events and checks. No traces are made."""
        self._journal = journal
        self.recording = Recording(scene=scene_file, seed=seed, dt=dt, bindings=simulation.input_feed.bindings.own)
        self.recording.saves, self.recording.settings = dict(simulation.saves.files), settings_in(simulation.state)
        self._simulation = simulation
        self._tracer, self._traced_bytes = Tracer(simulation), 0
        self._unpacked: list[Trace] = []
        self._fed_by_scripts = 0
        self._interrupted = False
        """Whether a signal cut the last step short. A replay finishes that step, so it cannot be checked."""

    def rewind(self, steps: int) -> None:
        """Forget what followed that many steps. Call `catch_up` once the scene is back there."""
        recording = self.recording
        recording.steps = steps
        recording.events = [each for each in recording.events if each[0] < steps]
        recording.checks = [each for each in recording.checks if each[0] <= steps]
        whole, rest = divmod(steps, _TRACES_IN_A_BLOCK)
        if whole <= len(recording.traces):
            cut = unpacked(recording.traces[whole]) if whole < len(recording.traces) else self._unpacked
            self._unpacked = cut[:rest]
            del recording.traces[whole:]
        self._traced_bytes = sum(map(len, recording.traces))

    def catch_up(self, fed_by_scripts: int) -> None:
        """Go on from a scene that was restored to the recording's end, with that many events queued by scripts."""
        self._tracer, self._fed_by_scripts = Tracer(self._simulation), fed_by_scripts
        if self.recording.steps:
            self._tracer.trace()

    def step(self) -> None:
        recording, queue = self.recording, self._simulation.input_feed.events
        if recording.steps >= MAX_STEPS:
            raise InvalidValueError(f"A recording cannot be longer than {MAX_STEPS:,} steps.")
        # Skip events queued by scripts: the scripts will queue them again in the replay.
        recording.events += [(recording.steps, *event) for event in queue[self._fed_by_scripts :]]
        try:
            recording.steps += 1
            if self._journal:
                self._journal(recording)
            self._simulation.step(recording.dt)
        except KeyboardInterrupt:
            self._interrupted = True
            raise
        finally:
            self._fed_by_scripts = len(queue)
            self._trace()
            if recording.steps % _CHECK_EVERY == 0:
                self._check()

    def _trace(self) -> None:
        if not (self._interrupted or self._journal) and self._traced_bytes < _MAX_TRACED_BYTES:
            self._unpacked.append(self._tracer.trace())
            if len(self._unpacked) == _TRACES_IN_A_BLOCK:
                self._pack()

    def _pack(self) -> None:
        self.recording.traces.append(block := packed(self._unpacked))
        self._traced_bytes += len(block)
        self._unpacked = []

    def _check(self) -> None:
        if not self._interrupted and self._simulation.steps == self.recording.steps:
            self.recording.checks.append((self.recording.steps, fingerprint(self._simulation)))

    def save(self, path: str) -> None:
        if self.recording.steps % _CHECK_EVERY:
            self._check()
        if self._unpacked:
            self._pack()
        write_recording(self.recording, path)


def write_recording(recording: Recording, path: str) -> None:
    """Write one event per line, so that a recording can be truncated or edited by hand."""
    header = msgspec.structs.asdict(recording) | {"scene": write_path(recording.scene, base_folder(path))}
    lists = [
        b'"%b":[\n%b\n]' % (key.encode(), b",\n".join(map(msgspec.json.encode, header.pop(key))))
        for key in ("events", "checks", "traces")
    ]
    write_file(path, b",\n".join([msgspec.json.encode(header)[:-1], *lists]) + b"}\n")


def read_recording(path: str) -> Recording:
    data = read_file(path, MAX_BYTES)
    header = decode_json(data, path, msgspec.json.Decoder(Header).decode)
    if header.format != FORMAT:
        raise FormatError(f'{path} is not a replay: it lacks "format": "{FORMAT}".')
    if header.version != VERSION:
        raise FormatError(f"{path} has replay version {shown(header.version)}, and this Greenroom reads {VERSION}.")
    # Not strict, so that 60.0 is accepted as 60.
    recording: Recording = decode_json(data, path, msgspec.json.Decoder(Recording, strict=False).decode)
    for number, event in enumerate(recording.events, 1):
        if fault := _fault(*event[1:]):
            raise FormatError(f"{path}, event {number}: {fault}")
    if problems := Bindings(recording.bindings).problems:
        raise FormatError(f"{path}, bindings: {problems[0]}")
    recording.scene = joined_path(base_folder(path), recording.scene)
    return recording


def _fault(kind: str, first: str | float, value: float) -> str:
    if isinstance(first, str) != (kind in ("button", "axis", "pad", "text", "switch")):
        return f"{kind!r} takes {'two numbers' if isinstance(first, str) else 'a name and a number'}."
    if kind == "button" and first not in BUTTONS:
        return f"there is no button {first!r}.{did_you_mean(str(first), BUTTONS)}"
    if kind == "pad" and first not in HALVES and first not in PADS:
        return f"there is no pad or axis {first!r}.{did_you_mean(str(first), HALVES)}"
    return "an axis goes from -1 to 1." if kind in ("axis", "pad") and abs(value) > 1 else ""
