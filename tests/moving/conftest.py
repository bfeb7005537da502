import pytest

from support.moves import build_project


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return build_project(tmp_path)
