"""The player's window and main loop."""

import sys
import warnings
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache, partial
from time import perf_counter, sleep
from typing import Any

from greenroom.engine import engine_of
from greenroom.render.gl_context import current_context_kept
from greenroom.render.graphics import Graphics
from greenroom.render.options import Options, Quality
from greenroom.render.pipeline import Pipeline
from greenroom.render.render_context import PassStats
from greenroom.render.target import Target
from greenroom.scene.registry import registry
from greenroom.simulation.controls import KEYS, MOUSE_BUTTONS
from greenroom.simulation.saves import ERROR, FULLSCREEN
from greenroom.simulation.system import warm_up

from .devices import Devices
from .gamepads import read_gamepads
from .interpolation import Interpolation
from .pacing import Pacer
from .runs import Run
from .window import open_window

STATISTICS_KEY, DEBUG_KEY, FULLSCREEN_KEY = "f3", "f4", "f11"
_SHORT_WAIT = 0.3


def play(
    run: Run, title: str, size: tuple[int, int], quality: Quality = "auto", *, debug: bool = False, icon: str = ""
) -> None:
    """Play a run in a new window, until the run finishes or the window is closed."""
    with current_context_kept(), ExitStack() as stack:
        window = open_window(title, size, icon)
        stack.callback(window.destroy)
        player = _Player(window, run, Options(quality=quality, debug=debug, detail="ready", surfaces_are_read=False))
        stack.callback(player.let_go)
        with suppress(_Closed):
            player.loop()


class _Closed(Exception):
    """The window was closed while a frame waited."""


class _Player:
    def __init__(self, window: Any, run: Run, options: Options) -> None:
        import glfw

        self._glfw, self._window, self._handle = glfw, window, glfw.get_current_context()
        self._run, self._options = run, options
        graphics = Graphics(window.ctx)
        self._pipeline, self._target = Pipeline(graphics, engine_of(run.scene)), Target(graphics)
        self._statistics = (make := registry().service("frame statistics")) and make(graphics)
        self._devices = Devices(engine_of(run.scene).simulation) if run.live else None
        self._interpolation = Interpolation(engine_of(run.scene).simulation)
        self._captured, self._has_focus = False, True
        self._is_fullscreen, self._save_error = False, ""
        """What `scene.state` last said."""
        self._lit_level: int | None = None
        self._notice = cache(partial(registry().service("notice"), graphics))
        self._noticed: object = None
        self._waiting_since: float | None = None
        self._pipeline.indirect.while_waiting = self._wait_for_light
        self._faults: set[str] = set()
        """The shaders' faults that have been logged."""
        self._speakers = (make := registry().service("speakers")) and make()
        self._connect()

    def _connect(self) -> None:
        glfw, handle, devices = self._glfw, self._handle, self._devices
        names = {
            getattr(glfw, f"KEY_{name.replace('keypad', 'kp').replace('ctrl', 'control').upper()}"): name
            for name in KEYS
        }

        def key(_: Any, code: int, scancode: int, action: int, modifiers: int) -> None:
            name = names.get(code)
            if action == glfw.PRESS and name == STATISTICS_KEY and self._statistics:
                self._statistics.shown = not self._statistics.shown
            elif action == glfw.PRESS and name == DEBUG_KEY:
                self._options = replace(self._options, debug=not self._options.debug)
            elif action == glfw.PRESS and name == FULLSCREEN_KEY:
                self._window.fullscreen = not self._window.fullscreen
                if devices:
                    devices.switch(FULLSCREEN, self._window.fullscreen)
            if devices and name and action != glfw.REPEAT:
                devices.button(name, action == glfw.PRESS)
            if devices and name == "v" and action != glfw.RELEASE:
                devices.paste(self._clipboard)

        def mouse_button(_: Any, button: int, action: int, modifiers: int) -> None:
            if devices and button < len(MOUSE_BUTTONS):
                # A click belongs where the cursor is now, which may be far from where the last frame had it.
                self._read_cursor(devices)
                devices.button(MOUSE_BUTTONS[button], action == glfw.PRESS)

        def focus(_: Any, is_focused: int) -> None:
            self._has_focus = bool(is_focused)
            if devices and not is_focused:
                devices.lose_focus()

        glfw.set_key_callback(handle, key)
        glfw.set_char_callback(handle, lambda _, code: devices.text(chr(code)) if devices else None)
        glfw.set_mouse_button_callback(handle, mouse_button)
        if devices is not None:
            glfw.set_scroll_callback(handle, lambda _, x, y: devices.wheel(y))
            glfw.set_window_focus_callback(handle, focus)
        # Keep moderngl-window's resize callback: leaving full screen restores the size that it recorded.
        glfw.set_cursor_pos_callback(handle, lambda *_: None)

    def loop(self) -> None:
        glfw, run, pacer = self._glfw, self._run, Pacer(self._run.dt)
        # Draw once to compile the shaders before the clock starts. Kernels run as Python until they are compiled.
        self._sound()
        self._draw(1.0)
        warm_up()
        last = perf_counter()
        while not (run.finished or glfw.window_should_close(self._handle)):
            glfw.poll_events()
            began, before = perf_counter(), run.steps
            elapsed, last = began - last, began
            if self._devices:
                self._read_mouse(self._devices)
                if copied := self._devices.take_copied():
                    glfw.set_clipboard_string(self._handle, copied)
                # Unlike keys, pads report to every program at once.
                if self._has_focus:
                    self._devices.gamepads(read_gamepads(glfw))
            for _ in range(pacer.steps_for(elapsed)):
                if not run.finished:
                    self._interpolation.step(run.step)
            self._sound()
            stepping = perf_counter() - began
            self._follow_state()
            passes = self._draw(1.0 if run.finished else pacer.share)
            objects = len(engine_of(run.scene).graph.objects) - 1
            if self._statistics:
                self._statistics.note(elapsed, run.steps - before, stepping, passes, objects)
            # Limit the frame rate: without vsync, as when the window is hidden, the loop would otherwise spin.
            sleep(max(began + run.dt / 4 - perf_counter(), 0))

    def _wait_for_light(self) -> None:
        """Keep the window alive, and say what it waits for. A wait too short to read that shows nothing."""
        glfw, self._waiting_since = self._glfw, self._waiting_since or perf_counter()
        glfw.poll_events()
        if glfw.window_should_close(self._handle):
            raise _Closed
        seconds, size = perf_counter() - self._waiting_since, glfw.get_framebuffer_size(self._handle)
        words = f"Working out the light… {seconds:.0f} s\nLater starts will be quicker."
        # Drawing it only when it changes leaves a software renderer's cores to the light.
        if seconds > _SHORT_WAIT and all(size) and self._noticed != (words, size):
            self._noticed = words, size
            self._notice().show(words, self._window.ctx.screen, size)
            glfw.swap_buffers(self._handle)

    def _sound(self) -> None:
        if self._speakers:
            self._speakers.follow(engine_of(self._run.scene).simulation)

    def let_go(self) -> None:
        """Leave the scene with no key held, and with no watcher of this window's."""
        if self._devices:
            self._devices.lose_focus()
        if self._speakers:
            self._speakers.close()
        self._pipeline.release()

    def _follow_state(self) -> None:
        state = self._run.scene.state
        if self._is_fullscreen != (wanted := bool(state.get(FULLSCREEN))):
            self._is_fullscreen = wanted
            if self._window.fullscreen != wanted:
                self._window.fullscreen = wanted
        # The title tells a player whose game shows no message of its own.
        if self._save_error != (error := str(state.get(ERROR, ""))):
            self._save_error = error
            self._glfw.set_window_title(self._handle, " - ".join(filter(None, (self._window.title, error))))

    def _clipboard(self) -> str:
        # GLFW reports a clipboard that holds no text as an error.
        with warnings.catch_warnings(action="ignore"), suppress(self._glfw.GLFWError):
            found: Any = self._glfw.get_clipboard_string(self._handle)
            return bytes(found or b"").decode(errors="replace")
        return ""

    def _read_mouse(self, devices: Devices) -> None:
        glfw, handle = self._glfw, self._handle
        if self._captured != devices.captured:
            self._captured = devices.captured
            glfw.set_input_mode(handle, glfw.CURSOR, glfw.CURSOR_DISABLED if self._captured else glfw.CURSOR_NORMAL)
            # Capturing pulls a cursor into the window. Take that event now, or the next frame reads it as a movement.
            glfw.poll_events()
        self._read_cursor(devices)

    def _read_cursor(self, devices: Devices) -> None:
        glfw, handle = self._glfw, self._handle
        width, height = glfw.get_framebuffer_size(handle)
        if width and height:
            # On a Retina screen the cursor position is in points, while the view is in pixels.
            density = width / max(glfw.get_window_size(handle)[0], 1)
            devices.view((width, height))
            devices.cursor(*(each * density for each in glfw.get_cursor_pos(handle)))

    def _draw(self, share: float) -> dict[str, PassStats]:
        size, screen = self._glfw.get_framebuffer_size(self._handle), self._window.ctx.screen
        if not all(size):
            return {}
        # A level's first frame waits for its indirect light. Later ones leave changes to the background.
        level = engine_of(self._run.scene).simulation.level
        if (may_lag := level == self._lit_level) != self._options.light_may_lag:
            self._options = replace(self._options, light_may_lag=may_lag)
        self._lit_level, self._waiting_since = level, None
        with self._interpolation.showing(self._pipeline, size, share) as view:
            passes = self._pipeline.draw(view, self._target, self._options)
        for fault in sorted(self._pipeline.shader_faults - self._faults):
            print(fault, file=sys.stderr)
        self._faults |= self._pipeline.shader_faults
        if self._statistics:
            self._statistics.draw(self._target)
        screen.viewport = screen.scissor = (0, 0, *size)
        self._target.show(screen)
        self._glfw.swap_buffers(self._handle)
        return passes
