"""Writing a source file as part of an undo step."""

import os
from dataclasses import dataclass

from ....assets.cache import Assets
from ....files import read_file, write_file
from ..document import Document
from ..history import Side


@dataclass
class _Rewrite:
    assets: Assets
    path: str
    old: bytes
    new: bytes

    def restore(self, side: Side) -> None:
        write_file(self.path, self.old if side == "old" else self.new)
        self.assets.forget(self.path)


def write_source(document: Document, path: str, content: bytes) -> None:
    """Undo gives a file its former content. A new file stays, because a saved scene may link to it by then."""
    former = read_file(path) if os.path.exists(path) else None
    write_file(path, content)
    document.scene._assets.forget(path)
    if former is not None:
        document.history.add_effect(_Rewrite(document.scene._assets, path, former, content))
