import pytest


@pytest.fixture
def write(tmp_path):
    """Writes a file in the test's folder, and gives its path."""

    def written(name, content):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path.as_posix()

    return written
