"""Hearing each path that is asked for, and keeping every test on Windows away from network shares and devices."""

import os
import re
import sys

import pytest

# Python has no audit event for these, and on Windows each is enough to log in to a share. There those of os.path are
# native, and do not go through os.stat.
_ASKING = {
    os: ("stat", "lstat", "access", "readlink"),
    os.path: ("exists", "lexists", "isfile", "isdir", "islink", "isjunction", "ismount", "realpath"),
}
_EVENTS = ("open", "os.", "shutil.", "sqlite3.connect")
# Drives pass, and so do the null device and the pipes that multiprocessing makes for itself.
_SHARE_OR_DEVICE = re.compile(r"(//|/\?\?/)(?!(\?/)?[a-z]:|\./nul$|\./pipe/pyc-)", re.IGNORECASE)
_listeners = []


def _hear(event, arguments):
    if _listeners and event.startswith(_EVENTS) and not event.endswith("env"):
        for each in arguments[:2]:
            if isinstance(each, str | bytes | os.PathLike):
                for listener in _listeners:
                    listener(event, os.fsdecode(each))


sys.addaudithook(_hear)


def listen_to_paths(patch, listener):
    """Until the patch is undone, `listener(call, path)` comes before each file call, and stops it by raising."""

    def announced(name, function):
        def call(path, *others, **options):
            if not isinstance(path, int):
                listener(name, os.fsdecode(path))
            return function(path, *others, **options)

        return call

    for module, names in _ASKING.items():
        for name in filter(vars(module).get, names):
            patch.setattr(module, name, announced(name, getattr(module, name)))
    patch.setitem(globals(), "_listeners", [*_listeners, listener])


def is_share_or_device(path):
    return bool(_SHARE_OR_DEVICE.match(path.replace("\\", "/")))


@pytest.fixture(scope="session", autouse=True)
def no_shares():
    """Several tests name a share to see it refused. If it were not, Windows would really ask for it."""

    def refuse(call, path):
        if is_share_or_device(path):
            pytest.fail(f"{call} was about to ask for {path}")

    with pytest.MonkeyPatch.context() as patch:
        if sys.platform == "win32":
            listen_to_paths(patch, refuse)
        yield
