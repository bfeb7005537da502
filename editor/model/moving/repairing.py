"""Finding files that were moved outside the editor, by their names and by how the files around them moved."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from unicodedata import normalize

from greenroom.core.paths import REMOTE, joined_path, plain_path

from ..document import content_of
from ..uses import holders
from .carrying import Edit
from .evidence import Evidence
from .foreign import foreign_references
from .paths import Moves, all_files, without_common_end
from .references import Reference, as_utf8, kind_of, references_in


@dataclass(eq=False)
class Lost:
    """A file that is referred to, and is not there."""

    path: str
    references: list[tuple[str, Reference]] = field(default_factory=list)
    """Each with the file that holds it."""
    candidates: list[str] = field(default_factory=list)
    found: str = ""
    """The candidate that it is, or "" if the user must say."""

    @property
    def holders(self) -> list[str]:
        return list(dict.fromkeys(holder for holder, _ in self.references))


def _name(path: str) -> str:
    return normalize("NFC", os.path.basename(path)).casefold()


def find_lost(project: str, unsaved: Mapping[str, bytes] = {}) -> list[Lost]:
    """Every missing file of the project's scenes, materials and replays, and of the `unsaved` texts, by path."""
    files, survey = all_files(project), _Survey()
    for holder, content in (*holders(files), *unsaved.items()):
        survey.read(holder, as_utf8(content))
    namesakes: defaultdict[str, list[str]] = defaultdict(list)
    for file in files:
        namesakes[_name(file)].append(file)
    evidence = Evidence(project, [path for path in survey.lost if namesakes[_name(path)]], unsaved)
    for path, lost in survey.lost.items():
        lost.candidates = [each for each in namesakes[_name(path)] if evidence.allows(each, path, lost.references)]
    survey.decide(_lone_namesakes(survey.lost.values(), evidence))
    # The doubtful ones are never taken unasked, but the user may know better.
    for path, lost in survey.lost.items():
        lost.candidates = list(dict.fromkeys([*lost.candidates, *namesakes[_name(path)]]))
    return sorted(survey.lost.values(), key=lambda each: each.path)


def _lone_namesakes(lost: Iterable[Lost], evidence: Evidence) -> set[Lost]:
    """The lost files whose one candidate shows no sign of a move, and has no other lost file beside it."""
    shifts = {each: without_common_end(each.path, each.candidates[0]) for each in lost if len(each.candidates) == 1}
    counts = Counter(shifts.values())
    return {
        each
        for each, shift in shifts.items()
        if counts[shift] == 1 and not evidence.may_have_moved(each.candidates[0], each.path, each.references)
    }


def _end_of(written: str) -> str:
    """A relative path without the steps up that it starts with, after a slash."""
    return "/" + re.sub(r"^(\.\.?/)+", "", plain_path(written))


def _may_be_one_file(namesakes: list[Lost], moved: set[str]) -> bool:
    """Two lost paths are two files, unless they differ only because the files that hold them have `moved`."""
    trusted = [each.path for each in namesakes if not moved.issuperset(each.holders)]
    ends = {_end_of(each.written) for lost in namesakes for holder, each in lost.references if holder in moved}
    longest = trusted[0] if trusted else max(ends, key=len, default="")
    return len(namesakes) < 2 or (len(trusted) < 2 and all(map(longest.endswith, ends)))


class _Survey:
    def __init__(self) -> None:
        self.lost: dict[str, Lost] = {}
        self._users: defaultdict[str, set[str]] = defaultdict(set)
        """For each file that is there, the files whose references reach it."""
        self._exists: dict[str, bool] = {}
        self._lost_of: defaultdict[str, dict[str, Lost]] = defaultdict(dict)
        """By holder, and then by the path as it is written."""
        self._by_folder: defaultdict[str, list[Lost]] = defaultdict(list)
        self._fitting: dict[tuple[str, str], bool] = {}
        self._as_written: dict[str, bool] = {}

    def read(self, holder: str, text: bytes) -> None:
        if not kind_of(text, holder):
            for target in foreign_references(text, holder):
                self._users[target].add(holder)
            return
        for each in references_in(text, holder):
            if each.target not in self._exists:
                self._exists[each.target] = os.path.exists(each.target)
            if self._exists[each.target]:
                self._users[each.target].add(holder)
            elif each.role != "text" and not each.target.startswith(REMOTE):
                lost = self._lost_of[holder][each.written] = self.lost.setdefault(each.target, Lost(each.target))
                lost.references.append((holder, each))

    def decide(self, doubtful: set[Lost]) -> None:
        """Each file that is found is evidence for others, so go round until nothing more is learnt."""
        claims: defaultdict[str, list[Lost]] = defaultdict(list)
        for lost in self.lost.values():
            self._by_folder[os.path.dirname(lost.path)].append(lost)
        for lost in self.lost.values():
            if self._is_only_one(lost):
                claims[lost.candidates[0]].append(lost)
        stayed = {lost for file, each in claims.items() for lost in each if self._is_as_written(lost, file)}
        moved = claims.keys() | {holder for lost in stayed for holder in lost.holders}
        for file, claimants in claims.items():
            rivals = [each for each in claimants if each not in stayed]
            agree = _may_be_one_file(rivals, moved)
            for lost in claimants:
                lost.found = file if (agree and lost not in doubtful) or lost in stayed else ""
        while learnt := self._next_round():
            for lost, file in learnt:
                lost.found = file

    def _is_as_written(self, lost: Lost, file: str) -> bool:
        """Whether the file may have stayed, and what names it have moved."""
        # A bare name says too little, and an absolute path does not change with its holder.
        spellings = {plain_path(each.written) for _, each in lost.references}
        return all("/" in each and file.endswith(_end_of(each)) for each in spellings)

    def _is_only_one(self, lost: Lost) -> bool:
        """Whether it has one namesake, which is not plainly another file that was there all along."""
        if len(lost.candidates) != 1:
            return False
        users = self._users[file := lost.candidates[0]]
        if not users.isdisjoint(lost.holders):
            return False
        if not users:
            return True
        # It is in use where it is. So it came with its users, which `_next_round` sees, or else the holders moved.
        return self._is_as_written(lost, file) and all(map(self._all_as_written, lost.holders))

    def _all_as_written(self, holder: str) -> bool:
        if holder not in self._as_written:
            ends = [(_end_of(text), each.candidates) for text, each in self._lost_of[holder].items()]
            self._as_written[holder] = all(any(path.endswith(end) for path in paths) for end, paths in ends)
        return self._as_written[holder]

    def _fits_all(self, lost: Lost, file: str) -> bool:
        """Whether the file's folder has every lost file of the old folder."""
        key = os.path.dirname(lost.path), os.path.dirname(file)
        if key not in self._fitting:
            others = [each for each in self._by_folder[key[0]] if each.candidates]
            self._fitting[key] = all(f"{key[1]}/{os.path.basename(each.path)}" in each.candidates for each in others)
        return self._fitting[key]

    def _next_round(self) -> list[tuple[Lost, str]]:
        found = [each for each in self.lost.values() if each.found]
        shifts = {without_common_end(each.path, each.found) for each in found}
        former_places: defaultdict[str, set[str]] = defaultdict(set)
        for each in found:
            former_places[each.found].add(os.path.dirname(each.path))
        learnt = []
        for lost in [each for each in self.lost.values() if not each.found]:
            # A holder that was lost itself gives its old folder, from which its paths are still right.
            files = {
                str(joined_path(folder, each.written))
                for holder, each in lost.references
                for folder in former_places[holder]
            }.intersection(lost.candidates) or {
                file
                for file in lost.candidates
                if without_common_end(lost.path, file) in shifts
                and self._fits_all(lost, file)
                and self._users[file].isdisjoint(lost.holders)
            }
            if len(files) == 1:
                learnt.append((lost, files.pop()))
        return learnt


def repairs(lost: Iterable[Lost]) -> tuple[Moves, list[Edit]]:
    """Where each of the found files is, and the edits that say so in the files on disk."""
    found = [each for each in lost if each.found]
    moves, edits = Moves({each.path: each.found for each in found}), []
    for holder in dict.fromkeys(holder for each in found for holder in each.holders):
        if (old := content_of(holder)) and (new := moves.content(old, holder)) != old:
            edits.append(Edit(str(holder), old, new))
    return moves, edits
