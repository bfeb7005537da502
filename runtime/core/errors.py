"""Everything Greenroom raises: a GreenroomError that is also the built-in that fits."""

from collections.abc import Iterable


class GreenroomError(Exception):
    """The base of every error that Greenroom raises."""


class InvalidValueError(GreenroomError, ValueError):
    """A value or an edit was refused. Nothing changed."""


class InvalidTypeError(GreenroomError, TypeError, ValueError):
    """A value of the wrong type was refused. Nothing changed."""


class UnknownFieldError(GreenroomError, AttributeError, TypeError):
    """A field was named that does not exist."""


class NotFoundError(GreenroomError, KeyError):
    """Nothing has the name that was asked for."""

    def __str__(self) -> str:
        # KeyError would put quotes round the whole sentence.
        return str(self.args[0])


class DestroyedError(GreenroomError, ReferenceError):
    """An object was used after it was destroyed."""


class FormatError(GreenroomError, ValueError):
    """A file's content cannot be read, or a scene cannot be put into a file."""


class FileError(GreenroomError, OSError):
    """The system refused to read or write a file."""


class MissingFileError(FileError, FileNotFoundError):
    """A file does not exist."""


class OverwriteError(FileError, FileExistsError):
    """Writing a file would destroy something, and nobody said to."""


class ScriptError(GreenroomError, RuntimeError):
    """A script could not be loaded, or raised. What it raised is the `__cause__`."""

    file = ""
    line = 0
    object_id = 0


class ReplayError(GreenroomError, AssertionError):
    """A run did not repeat its recording."""


class GraphicsError(GreenroomError, RuntimeError):
    """OpenGL or a window is not to be had."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the near misses among `known`, with a space before it, or nothing."""
    import difflib

    by_folded = {name.casefold(): name for name in known}
    near = difflib.get_close_matches(word.casefold(), by_folded, n=3)
    return f" Did you mean {' or '.join(repr(by_folded[name]) for name in near)}?" if near else ""
