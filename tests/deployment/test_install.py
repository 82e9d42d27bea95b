"""crawlkit installed as a user installs it, with nothing of the source tree at hand."""

import shutil
import sys
from importlib.metadata import PackageNotFoundError, version
from zipfile import ZipFile

import pytest
from packaging.version import Version

from tests.deployment.places import ISOLATED, UV, WITH_DOWNLOADS, bare_python, shipped_files, succeed
from tests.support import missing, runs
from tests.support.site import links

OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check"]


@pytest.fixture
def python(tmp_path):
    try:
        can_build = version("pip") and Version(version("setuptools")) >= Version("70.1")
    except PackageNotFoundError:
        can_build = False
    if not can_build:
        missing("building a wheel offline needs pip and setuptools 70.1: pip install '.[test]'")
    return bare_python(tmp_path / "environment")


def wheel(python, clone):
    succeed(python, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", "dist", ".", cwd=clone)
    (built,) = clone.glob("dist/*.whl")
    with ZipFile(built) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == shipped_files(clone)
    return built


def git_url(python, clone):
    return f"git+{clone.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
@pytest.mark.slow
def test_the_installed_command_crawls_from_an_empty_folder_with_a_profile(source, python, clone, serve, tmp_path):
    empty = tmp_path / "empty"
    empty.mkdir()
    succeed(python, "-m", "pip", "install", *OFFLINE, "--no-compile", source(python, clone), cwd=empty)
    shutil.rmtree(clone)
    site = serve({"/": links("/a", "/gone"), "/a": "A"})

    run = runs.run([python.with_name("crawlkit"), "crawl", site.url, "--profile", "ci"], env=ISOLATED, cwd=empty)

    (run.out,) = empty.glob("crawls/*")
    assert run.code == 1, run.output  # the profile's doing
    assert run.found("broken") == [site / "gone"]
    assert run.sitemap == [site / "", site / "a"]
    assert (run.out / "report.html").stat().st_size > 10_000


@pytest.mark.slow
def test_uvx_runs_it_from_a_git_url_with_only_its_own_dependencies(clone, serve, tmp_path):
    site = serve({"/": links("/gone")})
    uvx = [UV, "tool", "run", "--python", sys.executable, "--from", f"git+{clone.as_uri()}", "crawlkit"]
    run = runs.run(
        [*uvx, "crawl", site.url, "--checks", "all", "--out", "out"], tmp_path / "out", WITH_DOWNLOADS, tmp_path
    )
    assert run.code == 0, run.output
    assert run.found("broken") == [site / "gone"]
