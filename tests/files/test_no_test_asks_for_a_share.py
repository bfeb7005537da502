"""The guard that other tests rely on, tried on a local file."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from support.shares import is_share_or_device, listen_to_paths

CALLS = "os.stat os.lstat os.readlink os.listdir os.scandir os.remove os.mkdir open Path.exists Path.is_dir"
CALLS += " Path.resolve Path.read_bytes shutil.rmtree os.path.getsize os.path.getmtime os.path.exists os.path.lexists"
CALLS += " os.path.isfile os.path.isdir os.path.islink os.path.ismount os.path.realpath"


class StoppedError(BaseException):
    pass


@pytest.mark.parametrize("call", CALLS.split())
def test_each_way_to_ask_for_a_path_is_stopped_first(tmp_path, monkeypatch, call):
    def stop(_, path):
        if "guarded" in path:
            raise StoppedError

    (path := tmp_path / "guarded").touch()
    with monkeypatch.context() as patch, pytest.raises(StoppedError):
        listen_to_paths(patch, stop)
        eval(call, {"os": os, "shutil": shutil, "Path": Path})(path)
    assert path.is_file()


def test_shares_and_devices_are_told_from_local_paths():
    others = ["//nas/art", r"\\nas\art", r"\\?\UNC\nas\art", r"\??\UNC\nas\art", r"\\.\pipe\a", "//127.0.0.1:80/a"]
    local = ["C:/game", r"\\?\C:\game", r"\??\C:\game", "/game", "a//b", "<remote>//nas/art", r"\\.\nul"]
    local.append(r"\\.\pipe\pyc-1-0-a")
    assert list(filter(is_share_or_device, others + local)) == others


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows reaches a host by a path")
def test_on_windows_every_test_is_guarded(tmp_path, monkeypatch):
    monkeypatch.setattr("support.shares.is_share_or_device", lambda path: path.endswith("guarded"))
    with pytest.raises(pytest.fail.Exception, match="exists was about to ask for"):
        os.path.exists(tmp_path / "guarded")
