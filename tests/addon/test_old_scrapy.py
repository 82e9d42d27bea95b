"""The oldest Scrapy for the components, and the oldest for the `site` spider."""

import subprocess
import sys

import pytest

from tests.support import runs
from tests.support.site import links

pytestmark = pytest.mark.slow

ANY_SPIDER = [
    "tests/addon/test_addon.py",
    "tests/downloadermiddlewares/test_downloader.py",
    "tests/spidermiddlewares/test_spider_middlewares.py",
    "tests/pipelines/test_pipelines.py",
]
SITE_SPIDER = ["tests/spiders/test_subclasses.py", "tests/spiders/test_redirects.py", "tests/api/test_pages.py"]
# 2.13.0 hides a component's error at the start behind one of its own, and its link extractor has fewer arguments.
NOT_ON_THE_OLDEST = "not (misspelt_setting or deny_tags or deny_attrs or every_argument)"
NOT_ON_2_17 = "not may_end_at_any_moment"  # it can leave a task of its own behind, which asyncio then mentions
ALSO_NEEDS = {"2.13.0": ["twisted==25.5.0"]}  # it imports a name that later ones lack


@pytest.fixture(scope="session")
def with_scrapy(tmp_path_factory):
    """The environment in which that version comes first on the path."""

    def install(version):
        folder = tmp_path_factory.getbasetemp() / f"scrapy-{version}"
        if not folder.exists():
            command = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", folder]
            subprocess.run([*command, f"scrapy=={version}", *ALSO_NEEDS.get(version, ())], check=True)
        env = {"PYTHONPATH": str(folder)}
        assert version in runs.run([*runs.SCRAPY, "version"], env=env, cwd=folder).output
        return env

    return install


@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    ("version", "tests"),
    [
        ("2.13.0", [*ANY_SPIDER, "tests/linkextractors/test_link_extractor.py", "-k", NOT_ON_THE_OLDEST]),
        ("2.17.0", [*SITE_SPIDER, "-k", NOT_ON_2_17]),
    ],
)
def test_the_tests_pass(with_scrapy, version, tests):
    process = runs.start([sys.executable, "-m", "pytest", "-q", "-x", *tests], with_scrapy(version))
    output = process.communicate()[0]
    assert process.returncode == 0, output


def test_on_an_older_one_the_site_spider_says_what_it_needs(with_scrapy, serve, tmp_path):
    site, env = serve({"/": links("/a")}), with_scrapy("2.13.0")
    message = "the site spider needs Scrapy 2.17 or later, and this is 2.13.0"
    for command in (runs.scrapy_command({"url": site.url, "out": tmp_path}), [*runs.CRAWLKIT, "crawl", site.url]):
        run = runs.run(command, env=env)
        assert (run.code, run.output) == (2, f"crawlkit: error: {message}\n")
    program = "import crawlkit\ntry: crawlkit.crawl('localhost')\nexcept crawlkit.OptionError as error: print(error)"
    assert runs.run([sys.executable, "-c", program], env=env).output == message + "\n"
    assert not site.hits
