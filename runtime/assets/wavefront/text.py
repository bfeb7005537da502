"""The lines that OBJ and MTL files are made of."""

import re
from collections.abc import Iterator

from ...errors import FormatError
from ...files import refuse_conflict
from ..limits import read_asset
from ..model import Progress

_COMMENT = re.compile(r"\s#(?:\s.*)?$")


def statements(path: str, progress: Progress) -> Iterator[tuple[int, str, str]]:
    """Line number, keyword, and the rest of the line."""
    # Old exporters write comments and names in a local code page, which is no reason to refuse the geometry.
    text = read_asset(path).decode("utf-8-sig", "replace")
    if "\0" in text.rstrip("\0"):
        raise FormatError(f"{path} is not UTF-8 text. Save or export it as that.")
    refuse_conflict(text, path)
    lines, held = text.splitlines(), ""
    for number, line in enumerate(map(str.strip, lines), 1):
        if not number % 10_000:
            progress(number / len(lines))
        if line.endswith("\\") and not line.startswith("#"):
            held += line[:-1] + " "
            continue
        words = (held + (_COMMENT.sub("", line) if "#" in line else line)).split(None, 1)
        held = ""
        if words:
            yield number, words[0], words[1].rstrip() if len(words) > 1 else ""
