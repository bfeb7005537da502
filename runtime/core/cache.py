"""Where derived data is kept between runs. It is outside every project, and can be deleted at any time."""

import os
from pathlib import Path


def cache_folder(name: str) -> Path:
    """The folder for one kind of derived data. It may not exist yet."""
    import platformdirs  # Slow to import, and most programs cache nothing.

    return Path(os.environ.get("GREENROOM_CACHE") or platformdirs.user_cache_dir("greenroom", appauthor=False)) / name
