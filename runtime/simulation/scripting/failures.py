"""Wraps an exception from user code in a ScriptError that names the object, the file and the line."""

import site
import sysconfig
import traceback
from os.path import dirname, join

from greenroom.core.errors import ScriptError
from greenroom.scene.objects import GameObject

_PACKAGE_FOLDER = dirname(dirname(dirname(__file__)))


def is_users_file(file: str) -> bool:
    """Whether a file is user code rather than a library's. The sample scenes count as user code."""
    libraries = _PACKAGE_FOLDER, site.getusersitepackages(), *map(sysconfig.get_path, ("stdlib", "purelib", "platlib"))
    others = "<", *(join(folder, "") for folder in libraries)
    return file.startswith(join(_PACKAGE_FOLDER, "scenes", "")) or not file.startswith(others)


def _place(error: BaseException) -> tuple[str, int]:
    """The file and line of the innermost frame in user code."""
    if isinstance(error, SyntaxError) and error.filename and is_users_file(error.filename):
        return error.filename, error.lineno or 0
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    return next((place for place in reversed(frames) if is_users_file(place[0])), ("", 0))


def script_error(error: BaseException, doing: str, obj: GameObject | None = None) -> ScriptError:
    """Wrap an exception in a ScriptError. `doing` names the call, such as "Spin.update".

    A ScriptError that has no object yet keeps its file and line.
    """
    if isinstance(error, ScriptError) and not error.object_id:
        what, file, line, cause = str(error), error.file, error.line, error.__cause__
    else:
        (file, line), cause = _place(error), error
        what = f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}".removesuffix(": ")
        what += f" ({file}, line {line})" if file else ""
    failure = ScriptError(f"{doing}{f' on {obj.name!r}' if obj else ''}: {what}" if doing else what)
    failure.file, failure.line, failure.object_id = file, line, obj.id if obj else 0
    failure.__cause__ = cause
    return failure


def users_traceback(error: ScriptError) -> str:
    """The traceback of the original exception, with only the frames in user code."""
    if error.__cause__ is None:
        return ""
    report = traceback.TracebackException.from_exception(error.__cause__)
    report.stack[:] = [frame for frame in report.stack if is_users_file(frame.filename)]
    return "".join(report.format())
