"""Changing a prefab as part of an undo step."""

import os
from dataclasses import dataclass

from greenroom.core.files import check_writable, write_file

from ..document import Document
from ..history import Side
from ..moving.paths import Moves
from ..unsaved_prefabs import Rewrite


@dataclass
class _PrefabEdit:
    document: Document
    rewrite: Rewrite

    def restore(self, side: Side) -> None:
        document, path = self.document, self.rewrite.path
        before = self._has_conflicts()
        document.unsaved_prefabs.add(self.rewrite if side == "new" else self.rewrite.reversed())
        if self._has_conflicts() and not before:
            name = os.path.basename(path)
            document.warn(
                f"{name} was saved again since this Apply, with other values for the same things. Those values are "
                f"kept and marked as conflicts. Save, then open {name} and pick a side in the Conflicts panel."
            )

    def follow(self, moves: Moves) -> None:
        self.rewrite = self.rewrite.moved(moves)

    def _has_conflicts(self) -> bool:
        records = self.document.prefabs.get_or_stand_in(self.rewrite.path).records
        return any(record.preserved.conflicts for record in records if record.preserved)


def write_prefab(
    document: Document, path: str, content: bytes, actor: int = 0, carried: tuple[tuple[int, int], ...] = ()
) -> None:
    """Change a prefab when the document is next saved.

    A new file is written at once and survives undo, since a scene may use it by then. `Rewrite` explains the last
    two arguments.
    """
    if not os.path.exists(path):
        write_file(path, content)
        document.assets.forget(path)
        return
    check_writable(path)
    rewrite = Rewrite(str(path), document.unsaved_prefabs.content(path), content, False, actor, carried)
    document.unsaved_prefabs.add(rewrite)
    document.history.add_effect(_PrefabEdit(document, rewrite))
