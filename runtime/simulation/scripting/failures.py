"""Turning what a user's code raised into an error that names the object, the file and the line."""

import site
import sysconfig
import traceback
from os.path import dirname, join

from greenroom.core.errors import ScriptError
from greenroom.scene.objects import GameObject

_PACKAGE_FOLDER = dirname(dirname(dirname(__file__)))


def _is_users(file: str) -> bool:
    """The samples count as the user's."""
    libraries = _PACKAGE_FOLDER, site.getusersitepackages(), *map(sysconfig.get_path, ("stdlib", "purelib", "platlib"))
    others = "<", *(join(folder, "") for folder in libraries)
    return file.startswith(join(_PACKAGE_FOLDER, "scenes", "")) or not file.startswith(others)


def _place(error: BaseException) -> tuple[str, int]:
    """The innermost line that the user wrote."""
    if isinstance(error, SyntaxError) and error.filename and _is_users(error.filename):
        return error.filename, error.lineno or 0
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    return next((place for place in reversed(frames) if _is_users(place[0])), ("", 0))


def script_error(error: BaseException, doing: str, obj: GameObject | None = None) -> ScriptError:
    """`doing` is such as "Spin.update". An error that already has its place only gains the object."""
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
    """How the script came to fail, without Greenroom's own calls."""
    if error.__cause__ is None:
        return ""
    report = traceback.TracebackException.from_exception(error.__cause__)
    report.stack[:] = [frame for frame in report.stack if _is_users(frame.filename)]
    return "".join(report.format())
