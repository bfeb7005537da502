"""The lines that OBJ and MTL files are made of."""

import re
from collections.abc import Iterator

from greenroom.core.errors import FormatError
from greenroom.core.files import refuse_conflict

from ..limits import read_asset
from ..model import Progress

_COMMENT = re.compile(r"\s#(?:\s.*)?$")


def read_text(path: str) -> str:
    # Old exporters write names in a local code page. Those that differ in their bytes must stay different.
    text = read_asset(path).decode("utf-8-sig", "surrogateescape")
    if "\0" in text.rstrip("\0"):
        raise FormatError(f"{path} is not UTF-8 text. Save or export it as that.")
    refuse_conflict(text, path)
    return text


def statements(text: str, progress: Progress) -> Iterator[tuple[int, str, str]]:
    """Line number, keyword, and the rest of the line."""
    lines, held = text.splitlines(), ""
    for number, line in enumerate(map(str.strip, lines), 1):
        if not number % 10_000:
            progress(number / len(lines))
        # In Shift JIS and GBK a backslash can be the second half of a character.
        if line.endswith("\\") and not line.startswith("#") and line[-2:].isascii():
            held += line[:-1] + " "
            continue
        words = (held + (_COMMENT.sub("", line) if "#" in line else line)).split(None, 1)
        held = ""
        if words:
            yield number, words[0], words[1].rstrip() if len(words) > 1 else ""
