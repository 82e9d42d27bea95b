import os
from pathlib import Path

import pytest
from hypothesis import settings

import crawlkit
from crawlkit.errors import OptionError
from tests.support import runs
from tests.support.site import Site

pytest_plugins = ["tests.support.exports", "tests.support.project.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    folder = runs.ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the public test data in ../shared is not here")
    return folder


@pytest.fixture
def serve():
    """`serve(pages)` starts a `Site`."""
    sites = []

    def start(pages, **more):
        sites.append(Site(pages, **more))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def crawl(tmp_path):
    """`crawl(url, **options)` runs `scrapy crawl site` into `tmp_path / "out"` and returns its `Run`."""

    def start(url=None, *, settings=None, env=None, **options):
        options = {"url": getattr(url, "url", url), "out": tmp_path / "out", "retry_delay": 0.02} | options
        return runs.run(runs.scrapy_command(options, settings), Path(options["out"]), env)

    return start


@pytest.fixture
def quick_crawl(tmp_path, monkeypatch):
    """Like `crawl`, but in this process, which saves the start-up. Its `Run` has no output."""
    for name in [name for name in os.environ if "proxy" in name.lower()]:
        monkeypatch.delenv(name)

    def start(url=None, *, env=None, **options):
        for name, value in (env or {}).items():
            monkeypatch.setenv(name, value)
        options = {"url": getattr(url, "url", url), "out": tmp_path / "out", "retry_delay": 0.02} | options
        return runs.Run(Path(options["out"]), crawlkit.crawl(**options).exit_code)

    return start


@pytest.fixture
def refusal():
    """Calls a function that must raise OptionError, and gives the one line that it says."""

    def call(function, *args, **kwargs):
        with pytest.raises(OptionError) as caught:
            function(*args, **kwargs)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return call
