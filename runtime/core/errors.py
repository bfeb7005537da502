"""The exception classes. Each derives from GreenroomError and from the matching built-in exception."""

from collections.abc import Iterable


class GreenroomError(Exception):
    """The base of every error that Greenroom raises."""


class InvalidValueError(GreenroomError, ValueError):
    """A value or an edit was rejected. Nothing changed."""


class InvalidTypeError(GreenroomError, TypeError, ValueError):
    """A value of the wrong type was rejected. Nothing changed."""


class UnknownFieldError(GreenroomError, AttributeError, TypeError):
    """No field has the given name."""


class NotFoundError(GreenroomError, KeyError):
    """Nothing has the name that was asked for."""

    def __str__(self) -> str:
        # KeyError would put quotes round the whole sentence.
        return str(self.args[0])


class DestroyedError(GreenroomError, ReferenceError):
    """An object was used after it was destroyed."""


class FormatError(GreenroomError, ValueError):
    """A file's content cannot be parsed, or a scene cannot be serialized."""


class FileError(GreenroomError, OSError):
    """The system refused to read or write a file."""


class MissingFileError(FileError, FileNotFoundError):
    """A file does not exist."""


class OverwriteError(FileError, FileExistsError):
    """Writing a file would destroy existing data, and overwriting was not requested."""


class ScriptError(GreenroomError, RuntimeError):
    """A script failed to load, or raised an exception. The original exception is the `__cause__`."""

    file = ""
    line = 0
    object_id = 0


class JobError(GreenroomError, RuntimeError):
    """A job of `render_many` failed on `item`, which is at `index`. The original exception is the `__cause__`."""

    def __init__(self, message: str, index: int = 0, item: object = None) -> None:
        super().__init__(message)
        self.index, self.item = index, item


class ReplayError(GreenroomError, AssertionError):
    """A replay diverged from its recording."""


class GraphicsError(GreenroomError, RuntimeError):
    """OpenGL or a window is unavailable."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A " Did you mean ...?" sentence (with a leading space) listing close matches in `known`, or "" if none."""
    import difflib

    by_folded = {name.casefold(): name for name in known}
    near = difflib.get_close_matches(word.casefold(), by_folded, n=3)
    return f" Did you mean {' or '.join(repr(by_folded[name]) for name in near)}?" if near else ""


class ShaderError(GreenroomError, RuntimeError):
    """A shader that the picture needs is missing or wrong. The message names the file and the line."""


class BuildError(GreenroomError, RuntimeError):
    """A project cannot be made into a game that runs by itself."""
