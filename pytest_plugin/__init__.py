"""Adds `--update-pictures` to pytest.

pytest imports this in every project of an environment. It lies outside `greenroom`, so that it loads nothing else.
"""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("greenroom").addoption(
        "--update-pictures",
        action="store_true",
        help="write the golden pictures of greenroom.testing.assert_picture that are missing or do not match",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("update_pictures"):
        patch = pytest.MonkeyPatch()
        patch.setenv("GREENROOM_UPDATE_PICTURES", "1")
        config.add_cleanup(patch.undo)
