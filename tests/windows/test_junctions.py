"""Junctions, Windows's other links to folders. Elsewhere, symlinks pose as them."""

import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from crawlkit.inputs import project_files
from crawlkit.inputs.static import StaticHost
from tests.support.files import write_tree
from tests.windows import system

pytestmark = pytest.mark.skipif(system.IS_WINE, reason="it needs NTFS")

JUNCTIONS = {"inner": "public/docs", "outer": "private"}


class PosingEntry:
    """What `os.scandir` gives for a junction: a folder that is no symlink, and has a reparse tag."""

    def __init__(self, entry):
        self.name, self.path, self.is_file = entry.name, entry.path, entry.is_file

    def __fspath__(self):
        return self.path

    def is_dir(self, follow_symlinks=True):
        return True

    def is_symlink(self):
        return False

    def stat(self, follow_symlinks=True):
        return SimpleNamespace(st_reparse_tag=0 if follow_symlinks else 0xA0000003)


def pose_as_junctions(monkeypatch):
    scandir, stat = os.scandir, Path.stat

    class Listing:
        def __init__(self, folder):
            self.entries = iter([PosingEntry(each) if each.is_symlink() else each for each in scandir(folder)])

        def __iter__(self):
            return self

        def __next__(self):
            return next(self.entries)

        __enter__ = __iter__

        def __exit__(self, *_):
            pass

    def posing_stat(path, follow_symlinks=True):
        facts = stat(path, follow_symlinks=follow_symlinks)
        is_tagged = path.name in JUNCTIONS and not follow_symlinks
        return SimpleNamespace(st_mode=stat(path).st_mode, st_reparse_tag=0xA0000003) if is_tagged else facts

    monkeypatch.setattr(project_files, "_HAS_JUNCTIONS", True, raising=False)
    monkeypatch.setattr(os, "scandir", Listing)
    monkeypatch.setattr(os.path, "islink", lambda _: False)
    monkeypatch.setattr(Path, "stat", posing_stat)


@pytest.fixture
def public(here):
    write_tree(here, {"public/docs/a.html": "", "private/b.html": ""})
    with pytest.MonkeyPatch.context() as monkeypatch:  # undone before pytest clears its folders
        for name, target in JUNCTIONS.items():
            if system.IS_WINDOWS:
                subprocess.run(["cmd", "/c", "mklink", "/J", Path("public", name), Path(target)], check=True)
            else:
                Path("public", name).symlink_to(here / target)
        if not system.IS_WINDOWS:
            pose_as_junctions(monkeypatch)
        yield (here / "public").resolve()


def test_a_junction_is_served_only_if_it_stays_inside(public):
    host = StaticHost(public, "http://a.test/")
    assert [host.lookup(f"http://a.test/{path}").status for path in ("inner/a.html", "outer/b.html")] == [200, 404]


def test_no_page_is_listed_through_a_junction(public):
    assert [file for file, _ in StaticHost(public, "http://a.test/").html_pages()] == [public / "docs/a.html"]


def test_no_source_is_found_through_a_junction(public):
    assert list(project_files.files_under([public])) == [public / "docs/a.html"]
