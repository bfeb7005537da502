"""The caret and the selection of the TextBox that has the focus."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

_JOINER = "\u200d"


def one_line(text: str) -> str:
    """Pasted text as a TextBox holds it."""
    spaced = re.sub(r"\r\n|[\r\n\t\u2028\u2029]", " ", text.strip("\r\n"))
    return "".join(each for each in spaced if unicodedata.category(each) not in ("Cc", "Cs"))


def stops(text: str) -> list[int]:
    """Where a caret may stand: not between a letter and its accents, nor in a joined emoji."""
    inner = range(1, len(text))
    found = [at for at in inner if unicodedata.category(text[at])[0] != "M" and _JOINER not in text[at - 1 : at + 1]]
    return [0, *found, len(text)] if text else [0]


def nearest_stop(text: str, x: float, width_of: Callable[[str], float]) -> int:
    places = stops(text)
    after = bisect_left(places, x, key=lambda at: width_of(text[:at]))
    return min(places[max(after - 1, 0) : after + 1], key=lambda at: abs(width_of(text[:at]) - x))


@dataclass
class Caret:
    at: int = 0
    mark: int = 0
    """The selection's other end."""
    scroll: float = 0.0
    """How far the text is moved leftwards to keep the caret in view, in font sizes."""
    still_for: float = 0.0

    @property
    def selection(self) -> slice:
        return slice(min(self.at, self.mark), max(self.at, self.mark))

    @property
    def is_lit(self) -> bool:
        return self.still_for % 1.0 < 0.6

    def put(self, at: int, *, selecting: bool = False) -> None:
        self.at, self.mark, self.still_for = at, self.mark if selecting else at, 0.0

    def fit(self, text: str) -> None:
        self.at, self.mark = min(self.at, len(text)), min(self.mark, len(text))

    def select_word(self, text: str) -> None:
        word = next((each for each in re.finditer(r"\S+", text) if each.start() <= self.at <= each.end()), None)
        self.mark, self.at = word.span() if word else (self.at, self.at)

    def _beside(self, text: str, sign: int, by_word: bool) -> int:
        places = [0, *(each.start() for each in re.finditer(r"\S+", text)), len(text)] if by_word else stops(text)
        return min((at for at in places if (at - self.at) * sign > 0), key=lambda at: at * sign, default=self.at)

    def move(self, text: str, key: str, *, selecting: bool, by_word: bool) -> None:
        """`key` is left, right, home or end."""
        if key in ("home", "end"):
            at = 0 if key == "home" else len(text)
        elif self.at != self.mark and not selecting:
            at = self.selection.start if key == "left" else self.selection.stop
        else:
            at = self._beside(text, -1 if key == "left" else 1, by_word)
        self.put(at, selecting=selecting)

    def erased(self, text: str, sign: int, *, by_word: bool) -> str:
        if self.at == self.mark:
            self.mark = self._beside(text, sign, by_word)
        return self.replaced(text, "", len(text))

    def replaced(self, text: str, typed: str, most: int) -> str:
        """The text with the selection replaced, by as much as there is room for."""
        before, after = text[: self.selection.start], text[self.selection.stop :]
        before += typed[: max(most - len(before) - len(after), 0)]
        self.put(len(before))
        return before + after
