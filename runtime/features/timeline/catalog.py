"""An index of a Timeline's stored tracks."""

from greenroom.scene.keyed_tracks import Address, StoredKey, StoredTracks, address_of
from greenroom.scene.values import FrozenDict


class Catalog:
    """Finds tracks and clips. It follows a track added or replaced through `with_track` without reading the rest."""

    def __init__(self) -> None:
        self.places: dict[Address, int] = {}
        """The index of each track."""
        self.key_count = 0
        self._tracks: StoredTracks = ()
        self._lengths = FrozenDict()
        self._ends: dict[str, float] | None = {}
        """The time of each clip's last key."""
        self._durations: dict[str, float] | None = None

    def follow(self, tracks: StoredTracks, lengths: FrozenDict) -> None:
        if tracks is not self._tracks:
            self._tracks, self._ends, self._durations = tracks, None, None
            self.places = {address_of(track): index for index, track in enumerate(tracks)}
            self.key_count = sum(len(track["keys"]) for track in tracks)
        if lengths is not self._lengths:
            self._lengths, self._durations = lengths, None

    @property
    def durations(self) -> dict[str, float]:
        """The length of each clip: first those with keys, in the order of their tracks."""
        if self._ends is None:
            self._ends = {}
            for track in self._tracks:
                self._ends[track["clip"]] = max(self._ends.get(track["clip"], 0.0), track["keys"][-1][0])
        if self._durations is None:
            ends, lengths = self._ends, self._lengths
            self._durations = {name: max(ends.get(name, 0.0), lengths.get(name, 0.0)) for name in ends | lengths}
        return self._durations

    def keys(self, address: Address) -> tuple[StoredKey, ...]:
        return self._tracks[self.places[address]]["keys"] if address in self.places else ()

    def tracks_of(self, clip: str) -> StoredTracks:
        return tuple([track for track in self._tracks if track["clip"] == clip])

    def with_track(self, track: FrozenDict) -> StoredTracks:
        """The tracks with this one in place of its namesake. One with no keys is left out."""
        address, tracks, keys = address_of(track), self._tracks, track["keys"]
        former, at = self.keys(address), self.places.get(address, len(tracks))
        if keys == former:
            return tracks
        if not keys:
            return tracks[:at] + tracks[at + 1 :]
        if former and keys[-1][0] < former[-1][0]:
            self._ends = None
        elif self._ends is not None:
            self._ends[address[0]] = max(self._ends.get(address[0], 0.0), keys[-1][0])
        changed = list(tracks)
        changed[at : at + 1] = [track]
        self.places[address], self.key_count = at, self.key_count + len(keys) - len(former)
        self._tracks, self._durations = tuple(changed), None
        return self._tracks
