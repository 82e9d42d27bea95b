"""Tests of what differs between systems. They run on any, and `.ci/windows` runs them under Wine."""

import json
import os
from pathlib import Path

import pytest

from tests.support import runs
from tests.windows.system import IS_WINDOWS


@pytest.fixture
def same_as_on_linux(request):
    """`.ci/windows` runs a test that uses this on Linux first, which records what Windows must then give too."""

    def compare(outputs):
        if not (folder := os.environ.get("CRAWLKIT_TEST_RECORDS")):
            return
        record = runs.ROOT / folder / f"{request.node.name}.json"
        if IS_WINDOWS:
            assert outputs == json.loads(record.read_bytes())
        else:
            record.write_text(json.dumps(outputs))

    return compare


@pytest.fixture
def here(tmp_path, monkeypatch):
    """The current folder, with a space and letters that no Western code page has."""
    folder = Path(tmp_path, "My サイト")
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PYTHONPATH", str(runs.ROOT))
    return folder
