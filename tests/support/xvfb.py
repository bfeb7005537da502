"""A display of the test's own, on which the real windows open and get real input."""

import ctypes
import os
import shutil
import subprocess
import sys
import time

import numpy as np
import PIL.ImageGrab
import pytest

SCREEN = (1600, 1000)
_COMMAND = "from greenroom.editor.cli.main import main; main()"


class Display:
    """Coordinates count from the top left of the window that `launch` last opened."""

    def __init__(self, number):
        self.name = f":{number}"
        self.processes = []
        self.window = None

    def _environment(self):
        return {key: value for key, value in os.environ.items() if key != "WAYLAND_DISPLAY"} | {"DISPLAY": self.name}

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, env=self._environment(), capture_output=True, text=True, timeout=20).stdout

    def until(self, condition, seconds=90):
        """Gives what the condition gave. It fails at once if the program has ended."""
        deadline = time.monotonic() + seconds
        while not (outcome := condition()):
            assert time.monotonic() < deadline, "it never happened"
            if self.processes[-1].poll() is not None:
                pytest.fail(f"the program ended: {self.processes[-1].stdout.read()}")
            time.sleep(0.05)
        return outcome

    def launch(self, *arguments, title):
        """Run the greenroom command, wait for a window whose title matches the pattern, and give it the keys."""
        return self.launch_python("-c", _COMMAND, *arguments, title=title)

    def launch_python(self, *arguments, title):
        return self.launch_program(sys.executable, *arguments, title=title)

    def launch_program(self, *command, title, environment=None):
        process = subprocess.Popen(
            list(map(str, command)),
            env=self._environment() if environment is None else environment | {"DISPLAY": self.name},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.processes.append(process)
        self.focus(title)
        return process

    def focus(self, title):
        self.window = self.until(lambda: self.xdotool("search", "--onlyvisible", "--name", title).split())[0]
        self.xdotool("windowfocus", "--sync", self.window)

    def close_window(self):
        """Ask as a window manager does. xdotool can only destroy a window."""
        x11, pointer, word = ctypes.CDLL("libX11.so.6"), ctypes.c_void_p, ctypes.c_long
        x11.XOpenDisplay.restype = pointer
        display, window = pointer(x11.XOpenDisplay(self.name.encode())), int(self.window)
        protocols, delete = (x11.XInternAtom(display, name, 0) for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"))
        client_message = (word * 24)(33, 0, 1, 0, window, protocols, 32, delete)
        x11.XSendEvent(display, word(window), 0, word(0), client_message)
        x11.XCloseDisplay(display)

    def title(self):
        return self.xdotool("getwindowname", self.window).strip()

    def press(self, *chords):
        """In xdotool's names, such as "ctrl+s", "F5" or "Return"."""
        self.xdotool("key", "--delay", 100, *chords)

    def type(self, text):
        self.xdotool("type", "--delay", 40, "--", text)

    def move(self, x, y):
        self.xdotool("mousemove", "--window", self.window, round(x), round(y))

    def click(self, x, y, button=1):
        self.move(x, y)
        self.xdotool("sleep", 0.1, "mousedown", button, "sleep", 0.1, "mouseup", button)

    def picture(self, path=None):
        """The window as (height, width, 3), top row first."""
        place = dict(line.split("=") for line in self.xdotool("getwindowgeometry", "--shell", self.window).split())
        assert place, f"the window is gone: {self.processes[-1].communicate(timeout=20)[0]}"
        x, y, width, height = (int(place[key]) for key in ("X", "Y", "WIDTH", "HEIGHT"))
        image = PIL.ImageGrab.grab((x, y, x + width, y + height), xdisplay=self.name).convert("RGB")
        if path:
            image.save(path)
        return np.asarray(image)


@pytest.fixture
def xvfb():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("real windows are tested under Xvfb, with xdotool")
    # The server picks a free display, and writes its number when it is ready.
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "{}x{}x24".format(*SCREEN), "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        display = Display(int(server.stdout.readline()))
        yield display
        for process in display.processes:
            with process:
                process.kill()
        server.terminate()
