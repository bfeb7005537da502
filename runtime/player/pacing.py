"""Frame pacing: converts elapsed real time to a whole number of fixed steps."""

STEP = 1 / 60
MOST_STEPS = 6
"""The maximum steps per frame. Further time is dropped, so that the game does not fast-forward after a stall."""
_JITTER = 0.002
_IN_STEP = 0.0004
"""If the average frame time is within this many seconds of a step, each frame counts as exactly one step."""


class Pacer:
    def __init__(self, step: float = STEP) -> None:
        self._step = step
        self._owed = self._drift = 0.0

    @property
    def share(self) -> float:
        """How far the clock has gone towards the next step, from 0 to 1."""
        return min(max((self._owed + _JITTER) / self._step, 0.0), 1.0)

    def steps_for(self, elapsed: float) -> int:
        """Add `elapsed` seconds to the accumulator, and return the number of steps to run."""
        self._owed += elapsed
        # A slightly early frame still gets its step. Otherwise a 60 Hz screen would run 0, 2, 0, 2 steps per frame.
        steps = max(int((self._owed + _JITTER) / self._step), 0)
        self._owed -= steps * self._step
        if abs(error := elapsed - self._step) < _JITTER:
            self._drift += (error - self._drift) / 50
            if abs(self._owed) < _JITTER and abs(self._drift) < _IN_STEP:
                self._owed = 0.0
        return min(steps, MOST_STEPS)
