import os
import sys
from textwrap import dedent

import pytest

from tests.support import runs
from tests.support.site import links


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if "proxy" in name.lower()]:
        monkeypatch.delenv(name)


@pytest.fixture
def site(serve):
    home = "<title>Home</title>" + links("a", "b#nowhere", "a", "gone", "http://other.test/", "#top")
    return serve({"/": home, "/a": '<p class="price">$1,234.50</p>' + links("/"), "/b": ""})


@pytest.fixture
def endless(serve):
    return serve({"/*": lambda hit: links(*(f"{hit.target}{digit}" for digit in range(10)))})


@pytest.fixture
def script(tmp_path):
    """Starts a program, with every warning on."""

    def start(source, *arguments):
        (tmp_path / "program.py").write_text(dedent(source))
        return runs.start([sys.executable, "-W", "always", "program.py", *map(str, arguments)], cwd=tmp_path)

    return start
