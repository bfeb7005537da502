"""Step timings, for profiling."""

from collections import defaultdict
from time import perf_counter


class Timings:
    """Seconds per phase and per script, summed over `steps` steps. Assign one to `Simulation.timings` to measure."""

    def __init__(self) -> None:
        self.steps = 0
        self.phases: defaultdict[str, float] = defaultdict(float)
        self.scripts: defaultdict[str, float] = defaultdict(float)
        """By class name. This time is also part of the phase that called the script."""
        self._mark = 0.0

    def begin_step(self) -> None:
        self.steps += 1
        self._mark = perf_counter()

    def end_phase(self, name: str) -> None:
        now = perf_counter()
        self.phases[name] += now - self._mark
        self._mark = now
