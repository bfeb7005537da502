"""Where a game keeps what belongs to its player: saves, settings and crash reports."""

import os
import re
from pathlib import Path

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_LONGEST = 60


def file_name(title: str) -> str:
    """A game's name as a file name that every system accepts."""
    name = " ".join(re.sub(r'[<>:"/\\|?*\x00-\x1f]', " ", title).split())[:_LONGEST].strip(". ") or "Game"
    return f"_{name}" if _RESERVED.fullmatch(name) else name


def data_folder(title: str) -> str:
    """The folder of the game with this name. It may not exist yet."""
    import platformdirs  # Slow to import.

    # Below Greenroom's own folder, so that no name of a game can lead into another program's.
    top = os.environ.get("GREENROOM_HOME") or platformdirs.user_data_dir("greenroom", appauthor=False)
    return Path(top, "games", file_name(title)).absolute().as_posix()
