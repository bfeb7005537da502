"""The log of messages for the user."""

import time
import traceback
from collections import deque
from dataclasses import dataclass, field
from typing import Literal

from greenroom.core.errors import GreenroomError

Level = Literal["print", "info", "warning", "error"]
KEPT = 5000


def encodable(text: str) -> str:
    """Escape lone surrogates, which printed text may contain and ImGui does not accept."""
    return text.encode(errors="backslashreplace").decode()


@dataclass(eq=False)
class Message:
    level: Level
    """A "print" goes to the console only. The other levels also show briefly in a corner."""
    text: str
    details: str = ""
    object_id: int = 0
    count: int = 1
    time: float = field(default_factory=time.monotonic)
    source: str = ""
    """What it is about, for `withdraw`."""


class Messages:
    def __init__(self) -> None:
        self.all: deque[Message] = deque(maxlen=KEPT)
        self.version = 0

    def add(self, level: Level, text: str, details: str = "", object_id: int = 0, *, source: str = "") -> None:
        """Add a message. Repeats of a recent one are counted, so that a per-frame error does not bury the rest."""
        self.version += 1
        text, details = encodable(text), encodable(details)
        for back in range(1, min(1 if level == "print" else 8, len(self.all)) + 1):
            earlier = self.all[-back]
            if (earlier.level, earlier.text, earlier.object_id) == (level, text, object_id):
                earlier.count += 1
                earlier.time = time.monotonic()
                return
        self.all.append(Message(level, text, details, object_id, source=source))

    def withdraw(self, source: str) -> None:
        """Remove the messages about something that has been put right."""
        for message in [each for each in self.all if each.source == source]:
            self.all.remove(message)
            self.version += 1

    def add_failure(self, error: BaseException, where: str) -> None:
        if isinstance(error, GreenroomError):
            self.add("error", str(error))
        else:
            details = "".join(traceback.format_exception(error))
            self.add("error", f"{where} failed: {type(error).__name__}: {error}", details)

    def clear(self) -> None:
        self.all.clear()
        self.version += 1
