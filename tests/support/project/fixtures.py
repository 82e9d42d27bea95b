import json
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from tests.support import runs

HERE = Path(__file__).parent
NO_CONSOLES = {"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
TEMPLATE = {"DOWNLOAD_DELAY": 1, "CONCURRENT_REQUESTS_PER_DOMAIN": 1}  # the oldest Scrapy's lacks these


@dataclass
class Crawled(runs.Run):
    items: list = field(default_factory=list)
    stats: dict = field(default_factory=dict)
    log: list = field(default_factory=list)  # warnings and errors
    error: str | None = None


class Project:
    """A project as `scrapy startproject` makes it, with spiders.py as its spiders."""

    def __init__(self, parent):
        assert runs.run([*runs.SCRAPY, "startproject", "shop"], cwd=parent).code == 0
        self.folder = parent / "shop"
        shutil.copy(HERE / "spiders.py", self.folder / "shop/spiders/all.py")
        shutil.copy(HERE / "worker.py", self.folder)
        self._worker = None

    def crawl(self, *job):
        if self._worker is None:
            self._worker = runs.start(
                [sys.executable, "worker.py"], cwd=self.folder, stdin=subprocess.PIPE, stderr=None
            )
        try:
            print(json.dumps(job, default=str), file=self._worker.stdin, flush=True)
            return json.loads(self._worker.stdout.readline())
        except BaseException:
            self.close()
            raise

    def close(self):
        if self._worker:
            self._worker.kill()
            self._worker.communicate()
            self._worker = None


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    made = Project(tmp_path_factory.mktemp("project"))
    yield made
    made.close()


@pytest.fixture
def run(project, tmp_path):
    """`run(spider, site, settings, **arguments)`. Of the template, only the one-second delay is switched off."""

    def start(spider, site, settings=None, **arguments):
        settings = NO_CONSOLES | TEMPLATE | {"DOWNLOAD_DELAY": 0, "CRAWLKIT_RETRY_DELAY": 0.01} | (settings or {})
        if site:
            arguments["start_urls"] = site if isinstance(site, list) else [site / ""]
        return Crawled(tmp_path / "out", 0, **project.crawl(spider, settings, arguments))

    return start


@pytest.fixture(params=["plain", "rules"])
def spider(request):
    return request.param


@pytest.fixture
def scrapy_crawl(project, tmp_path):
    """The real command, in the project's folder, with the template's settings as they are."""

    def start(spider, settings, *words, **arguments):
        command = runs.scrapy_command(arguments, NO_CONSOLES | TEMPLATE | settings, spider)
        return runs.run([*command, *map(str, words)], tmp_path / "out", cwd=project.folder)

    return start
