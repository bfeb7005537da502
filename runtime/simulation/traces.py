"""A few bytes a step, from which a replay finds the first step and object that differ from the recording.

Up to that step both runs are the same, so a trace need only describe what its own step changed. Whatever it shows to
differ really does: equal objects have equal hashes.
"""

import zlib
from array import array
from random import Random
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from greenroom.core.errors import FormatError
from greenroom.scene.transform_kernels import BY_QUATERNION

from .loop import Simulation

_PRIME = (1 << 31) - 1
_MOST_CHANGES, _MOST_ARRIVALS, _MOST_AT_FIRST = 32, 8, 10_000
_MAX_UNPACKED = 16 << 20
_GONE = 0
_WEIGHTS = np.frombuffer(Random(0).randbytes(22 * 8), "<u8")


class Trace(Struct, array_like=True):
    whole: int
    """A checksum of the time, the random generator and every active object's world matrix."""
    time: int
    random: int
    total: int
    weighted_total: int
    """The sum of the objects' hashes, and the sum of each times its key. If one object differs, they give its key."""
    gaps: list[int]
    codes: bytes
    """The first objects that changed, as gaps between their places in the last step's list, and a short hash each."""
    arrived: int
    arrivals: list[tuple[int, int, str]]
    """How many objects are new or newly active, and the key, short hash and name of the first few."""


class _Objects(NamedTuple):
    """The active objects in order of id, each with a hash of its local transform and its parent."""

    ids: NDArray[np.int64]
    hashes: NDArray[np.int64]


class Tracer:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._now = _Objects(np.zeros(0, np.int64), np.zeros(0, np.int64))
        self._before = self._now
        self._names: dict[int, str] = {}

    def trace(self) -> Trace:
        """Call this once after every step."""
        simulation, graph = self._simulation, self._simulation.graph
        graph.transforms.propagate()
        columns = graph.transforms.columns
        rows = np.flatnonzero(columns.active_in_hierarchy[: len(graph.transforms.owners)])
        rows = rows[np.argsort(columns.ids[rows])]
        local = np.zeros((len(rows), 11))
        local[:, :3], local[:, 3:6], local[:, 6:9] = columns.position[rows], columns.scale[rows], columns.euler[rows]
        turned = columns.rotation_mode[rows] == BY_QUATERNION
        local[turned, 6:10] = columns.quaternion[rows[turned]]
        local[:, 10] = columns.ids[columns.parent[rows]]
        hashes = ((local.view(np.uint32) @ _WEIGHTS) >> np.uint64(33)).astype(np.int64) % (_PRIME - 1) + 1
        self._before, self._now = self._now, _Objects(columns.ids[rows], hashes)

        _, words, spare = simulation.random.getstate()
        random = zlib.crc32(array("I", words), zlib.crc32(repr(spare).encode()))
        time = zlib.crc32(repr(simulation.time).encode(), random)
        codes, new = self._changes()
        changed = np.flatnonzero(codes >= 0)[:_MOST_CHANGES]
        listed = new[: _MOST_ARRIVALS if len(self._before.ids) else _MOST_AT_FIRST]
        ids = self._now.ids
        return Trace(
            zlib.crc32(columns.world[rows].tobytes(), time),
            zlib.crc32(repr(simulation.time).encode()) % 128,
            random,
            int(hashes.sum() % _PRIME),
            int((ids % _PRIME * hashes % _PRIME).sum() % _PRIME),
            np.diff(changed, prepend=0).tolist(),
            codes[changed].astype(np.uint8).tobytes(),
            len(new),
            [(int(ids[at] % _PRIME), int(hashes[at] % 65536), graph.objects[ids[at]].name[:80]) for at in listed],
        )

    def _changes(self) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
        """A code for each object of the last step, -1 if it is unchanged; and the places of the new objects."""
        before, now = self._before, self._now
        if np.array_equal(before.ids, now.ids):
            return np.where(before.hashes == now.hashes, -1, now.hashes % 15 + 1), np.zeros(0, np.intp)
        _, old, kept = np.intersect1d(before.ids, now.ids, assume_unique=True, return_indices=True)
        codes = np.full(len(before.ids), _GONE)
        codes[old] = np.where(before.hashes[old] == now.hashes[kept], -1, now.hashes[kept] % 15 + 1)
        return codes, np.delete(np.arange(len(now.ids)), kept)

    def difference(self, recorded: Trace) -> str:
        """Trace the step and say how it differs from the recorded one, or give "". Earlier steps must have agreed."""
        trace = self.trace()
        if trace.whole != recorded.whole:
            causes = self._differing_objects(trace, recorded)
            if not causes and trace.total != recorded.total:
                causes.append("several objects differ, more than the recording can tell apart")
            causes += ["the time differs"] * (trace.time != recorded.time)
            causes += ["scene.random has drawn other numbers"] * (trace.random != recorded.random)
            return "; ".join(causes) or "the time or an object's shear differs"
        # Keep the names of arrivals, since an object that is destroyed too early can no longer be asked for its own.
        objects = self._simulation.graph.objects
        if trace.arrived:
            self._names |= {each: objects[each].name for each in self._now.ids[self._changes()[1]].tolist()}
        if len(self._names) > 2 * len(objects):
            self._names = {each: name for each, name in self._names.items() if each in objects}
        return ""

    def _differing_objects(self, trace: Trace, recorded: Trace) -> list[str]:
        before, now, graph = self._before, self._now, self._simulation.graph
        codes, new = self._changes()
        expected = dict(zip(np.cumsum(recorded.gaps).tolist(), recorded.codes, strict=False))
        covered = max(expected) + 1 if len(expected) == _MOST_CHANGES else len(codes)
        wrong = [at for at, code in enumerate(codes[:covered].tolist()) if code != expected.get(at, -1)]
        differing = {int(before.ids[at]) for at in wrong}
        extra = {int(before.ids[at]) for at in wrong if expected.get(at) == _GONE}

        by_key = {each % _PRIME: each for each in (*before.ids.tolist(), *now.ids.tolist())}
        hashes = dict(zip(now.ids.tolist(), now.hashes.tolist(), strict=True))
        missing = [name for key, _, name in recorded.arrivals if by_key.get(key) not in hashes]
        for key, short, _ in recorded.arrivals:
            if (found := by_key.get(key)) in hashes and found and hashes[found] % 65536 != short:
                differing.add(found)
        if recorded.arrived == len(recorded.arrivals):
            keys = {key for key, _, _ in recorded.arrivals}
            extra |= {each for each in now.ids[new].tolist() if each % _PRIME not in keys}
        if change := (trace.total - recorded.total) % _PRIME:
            key = (trace.weighted_total - recorded.weighted_total) * pow(change, -1, _PRIME) % _PRIME
            differing |= {by_key[key]} if key in by_key else set()

        def named(identity: int) -> str:
            if (obj := graph.objects.get(identity)) is None:
                return repr(self._names[identity])
            return repr(obj.name) + ("" if obj.actor is graph.root else f" in {obj.actor.name!r}")

        causes = [f"{named(each)} is destroyed or inactive, but was not then" for each in differing - hashes.keys()]
        causes += [f"{name!r} is missing" for name in missing]
        for obj in (graph.root, *graph.root.walk()):
            if obj.id in extra:
                causes.append(f"{named(obj.id)} is there, but was not then")
            elif obj.id in differing and obj.id in hashes:
                causes.append(f"{named(obj.id)} has another position, rotation, scale or parent")
        return causes if len(causes) < 5 else [*causes[:3], f"at least {len(causes) - 3} more objects differ"]


def packed(traces: list[Trace]) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(traces))


def unpacked(block: bytes) -> list[Trace]:
    try:
        return msgspec.msgpack.decode(zlib.decompressobj().decompress(block, _MAX_UNPACKED), type=list[Trace])
    except (zlib.error, msgspec.DecodeError, UnicodeDecodeError) as error:
        raise FormatError(f'The replay\'s "traces" are damaged ({error}). Remove them, or record it again.') from None
