from types import SimpleNamespace

import pytest

from greenroom.editor.cli.main import main


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Settings, caches and recovery files go to a folder of the test's own."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("GREENROOM_HOME", str(home))
    return home


@pytest.fixture
def cli(capsys):
    """Runs the greenroom command in this process, and gives its `code`, `out` and `err`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(each) for each in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stopped.value.code or 0, out=out, err=err)

    return run
