"""A build in a process of its own, which leaves the editor its speed and its OpenGL context."""

import json
import subprocess
import sys
from collections import deque
from contextlib import suppress
from pathlib import Path
from threading import Thread

from greenroom.core.errors import GreenroomError

from .output import tidy
from .processes import NO_CONSOLE, end_with_children
from .scratch import delete_abandoned, kept_folder


class BackgroundBuild:
    def __init__(self, project: str, folder: str) -> None:
        """`project` is its folder, or the scene file to start with."""
        self.folder = folder
        self.doing, self.share = "Starting", 0.0
        self.program, self.size = "", 0
        self.problems: list[str] = []
        self.is_cancelled = False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, project, folder],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            creationflags=NO_CONSOLE,
        )
        self._thread = Thread(target=self._listen, name="greenroom build", daemon=True)
        self._thread.start()

    @property
    def has_ended(self) -> bool:
        return not self._thread.is_alive()

    def cancel(self) -> None:
        if self._process.poll() is None:
            self.is_cancelled = True
            end_with_children(self._process.pid)

    def wait(self) -> None:
        self._thread.join()

    def _listen(self) -> None:
        others: deque[str] = deque(maxlen=10)
        with self._process as process:
            for line in process.stdout or ():
                try:
                    vars(self).update(json.loads(line))
                except (ValueError, TypeError):
                    others.append(line.decode(errors="replace").rstrip())
        if not (self.program or self.problems):
            self.problems = ["\n".join(["The build stopped unexpectedly.", *others])]
            with suppress(OSError):
                tidy(Path(self.folder).resolve())
                delete_abandoned(kept_folder())


def _say(**news: object) -> None:
    print(json.dumps(news), flush=True)


if __name__ == "__main__":
    from .build import ProblemsError, build, project_to_build

    try:
        built = build(project_to_build(sys.argv[1]), sys.argv[2], lambda doing, share: _say(doing=doing, share=share))
        _say(program=built.program, size=built.size)
    except GreenroomError as error:
        _say(problems=error.problems if isinstance(error, ProblemsError) else [str(error)])
