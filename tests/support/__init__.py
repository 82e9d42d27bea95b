"""What the tests share: real servers on loopback, and ways to run a crawl against them."""

import os
import shutil

import pytest


def missing(what):
    """Skip for want of something that a bare machine lacks. CI installs everything, so there it fails."""
    if os.environ.get("CI"):
        pytest.fail(what)
    pytest.skip(what)


def need(program, how_to_install):
    return shutil.which(program) or missing(f"{program} is not installed: {how_to_install}")
