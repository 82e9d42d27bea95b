"""What `check --fix` and `crawlkit fix` take from Git, and what they leave alone."""

import os
import subprocess
import sys

import pytest

from crawlkit.fixing.git.history import History
from crawlkit.fixing.git.program import Git
from tests.fixing.repositories import change, commit, git
from tests.support.files import read_tree

INSTALL = "Download the archive, unpack it somewhere safe, and put its folder on your path.\n"
USAGE = "Type the name of the program, and then the files that it should read for you.\n"
GUIDE = f"# Guide\n\n## Install\n\n{INSTALL}\n## Usage\n\n{USAGE}"
LICENCE = "Licensed under the usual terms, which anybody may read in the file at the top of this project, at no cost.\n"
STAGE = "stage"
UNCOMMITTED = "uncommitted"


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """`repository(*steps)` commits each step. A last one that follows `UNCOMMITTED` stays in the working tree."""
    folder = tmp_path / "repository"
    folder.mkdir()
    monkeypatch.chdir(folder)

    def build(*steps):
        apply = commit
        for step in steps:
            if step == UNCOMMITTED:
                apply = change
            elif step == STAGE:
                git(folder, "add", "--all")
            else:
                apply(folder, step)
        return folder

    return build


MENDED = {
    "moved without git add, and edited": (
        "g.md#usage",
        [UNCOMMITTED, {"g.md": None, "docs/h.md": GUIDE + "\nOne more line.\n"}],
        "docs/h.md#usage",
    ),
    "staged, and then rewritten": (
        "./g.md",
        [UNCOMMITTED, {"g.md": None, ".github/h.md": GUIDE}, STAGE, {".github/h.md": "# Other\n"}],
        "./.github/h.md",
    ),
    "the new name was committed late": ("g.md", [{"g.md": None}, {"h.md": GUIDE}], "h.md"),
    "ahead of a like name": ("g.md", [{"G.md": "# Other\n"}, {"g.md": None, "h.md": GUIDE}], "h.md"),
    "a new file has the old name": ("g.md#usage", [{"g.md": None, "h.md": GUIDE}, {"g.md": "# New\n"}], "h.md#usage"),
    "a name with a space": ("g.md", [{"g.md": None, "設定 (1).md": GUIDE}], "設定%20%281%29.md"),
    "two headings trade places": (
        "g.md#install",
        [{"g.md": f"# Guide\n\n## Running\n\n{USAGE}\n## Setup\n\n{INSTALL}"}],
        "g.md#setup",
    ),
    "a heading with no text of its own": ("g.md#guide", [{"g.md": GUIDE.replace("Guide", "Manual")}], "g.md#manual"),
    "rewritten, and later reworded": (
        "g.md#usage",
        [{"g.md": GUIDE.replace(USAGE, "Run it.\n")}, {"g.md": GUIDE.replace(f"Usage\n\n{USAGE}", "Use\n\nRun it.\n")}],
        "g.md#use",
    ),
    "its text gets a subheading": (
        "g.md#usage",
        [
            {"g.md": GUIDE.replace("Usage", "Usage\n\n### First")},
            {"g.md": None, "h.md": GUIDE.replace("Usage", "Usage\n\n### First")},
        ],
        "h.md#usage",
    ),
    "a page is split": (
        "g.md#usage",
        [{"g.md": None, "i.md": f"# Installing\n\n{INSTALL}", "u.md": f"# Using it\n\n{USAGE}"}],
        "u.md#using-it",
    ),
    "a second heading of a name becomes the first": (
        "g.md#usage-1",
        [{"g.md": GUIDE.replace("Install", "Usage")}, {"g.md": f"# Guide\n\n## Usage\n\n{USAGE}"}],
        "g.md#usage",
    ),
    "a folder": (
        "d/",
        [
            {"d/README.md": GUIDE * 2, "d/a.py": "a"},
            {"d/README.md": None, "d/a.py": None, "e/f/README.md": GUIDE * 2, "e/f/a.py": "a"},
        ],
        "e/f/",
    ),
    "a folder's README": (
        "d#why",
        [{"d/README.md": f"## Why\n{LICENCE}"}, {"d/README.md": None, "e/README.md": f"## How\n{LICENCE}"}],
        "e#how",
    ),
    "lines of code": ("a.py#L2", [{"a.py": "a\nb\n"}, {"a.py": None, "src/a.py": "a\nb\n"}], "src/a.py#L2"),
    "an id in HTML": (
        "p.html#a",
        [{"p.html": f"<h2 id=a>A</h2>{USAGE}"}, {"p.html": f"<h2 id=b>A</h2>{USAGE}"}],
        "p.html#b",
    ),
}


@pytest.mark.parametrize(("old", "steps", "new"), MENDED.values(), ids=MENDED)
def test_a_link_follows_its_target(repository, cli, old, steps, new):
    folder = repository({"a.md": f"[x]({old})\n", "g.md": GUIDE}, *steps)
    run = cli("check", "a.md", "--fix")
    assert (run.code, read_tree(folder, ["a.md"])) == (0, {"a.md": f"[x]({new})\n"}), run.out
    assert "Mended 1 link in 1 file" in run.err


LEFT = {
    "deleted, beside a like name": ("g.md", [{"G.md": "# Other\n"}, {"g.md": None}], "g.md was deleted in commit"),
    "deleted, with a copy elsewhere": (
        "g.md",
        [{"v1/g.md": GUIDE}, UNCOMMITTED, {"g.md": None}],
        "in the working tree",
    ),
    "another page with the same licence": (
        "b.md",
        [
            {"b.md": f"{LICENCE}# Cats purr", "c.md": f"{LICENCE}# Cows moo"},
            {"b.md": None, "d.md": f"{LICENCE}# Dogs bark"},
        ],
        "b.md was deleted",
    ),
    "another section in its place": (
        "g.md#usage",
        [{"g.md": f"# Guide\n\n## Install\n\n{INSTALL}\n## Usages\n\n{LICENCE}"}],
        'the section "Usage" was deleted in commit',
    ),
    "a name that has meant two files": (
        "g.md",
        [{"g.md": None, "old.md": GUIDE}, {"g.md": LICENCE}, {"g.md": None, "new.md": LICENCE}],
        "at first g.md is now old.md; later g.md is now new.md",
    ),
}


@pytest.mark.parametrize(("link", "steps", "said"), LEFT.values(), ids=LEFT)
def test_a_link_without_a_certain_target_is_left_and_explained(repository, cli, link, steps, said):
    folder = repository({"a.md": f"[x]({link})\n", "g.md": GUIDE}, *steps)
    run = cli("check", "a.md", "--fix")
    assert (run.code, (folder / "a.md").read_text()) == (1, f"[x]({link})\n")
    assert said in run.out
    assert "did you mean" not in run.out


def test_each_link_to_a_page_is_told_its_own_story(repository, cli):
    start = {"a.md": "[x](g.md#install)\n\n[y](g.md#設定)\n", "g.md": GUIDE.replace("Usage", "設定")}
    folder = repository(start, {"g.md": f"# Guide\n\n## Install\n\n{INSTALL}"})
    deletion = git(folder, "rev-parse", "--short=7", "HEAD")
    git(folder, "mv", "g.md", "h.md")
    assert cli("check", ".").out.splitlines() == [
        'a.md:1:5: broken g.md: no such file; g.md is now h.md (a "x"), written as g.md#install',
        f'a.md:3:5: broken g.md: no such file; the section "設定" was deleted in commit {deletion} (a "y"), '
        "written as g.md#設定",
    ]


def test_a_moved_link_that_reaches_another_file_gets_a_note_and_no_edit(repository, cli):
    page = f"{GUIDE}\n[up](README.md)\n"
    start = {"README.md": "[x](a/g.md)\n", "a/g.md": page, "a/README.md": "# A\n", "b/README.md": "# B\n"}
    folder = repository(start, UNCOMMITTED, {"a/g.md": None, "b/g.md": page})
    run = cli("check", ".", "--fix")
    assert (run.code, (folder / "b/g.md").read_text()) == (0, page)
    assert "b/g.md:11: README.md works, but before its file was moved it led to a/README.md" in run.err


def test_a_branch_that_moved_and_rewrote_a_file_is_merged(repository, cli):
    folder = repository({"g.md": GUIDE})
    git(folder, "switch", "-c", "side")
    repository({"g.md": None, "h.md": GUIDE}, {"h.md": LICENCE})
    git(folder, "switch", "main")
    repository({"a.md": "[x](g.md)\n"})
    git(folder, "merge", "side", "-m", "Merge")
    assert (cli("check", ".", "--fix").code, (folder / "a.md").read_text()) == (0, "[x](h.md)\n")


def test_each_way_of_writing_a_link_is_kept(repository, cli):
    blob = "https://github.com/acme/tool/blob/main"
    page = "[a](/{0}) [a]({0}) [b][r] <a href='{0}'>c</a> `[d](g.md)` {1}/{0}#usage\n\n[r]: <./{0}> 'T'\n"
    page += "\n<!-- crawlkit-ignore-next-line -->\n[e](g.md)\n\n[e]({0})\n"
    folder = repository({"a.md": page.format("g.md", blob), "g.md": GUIDE}, {"g.md": None, "d/h.md": GUIDE})
    git(folder, "remote", "add", "origin", "git@github.com:acme/tool.git")
    assert (cli("check", ".", "--fix").code, (folder / "a.md").read_text()) == (0, page.format("d/h.md", blob))


def test_other_encodings_keep_their_bytes(repository, cli):
    page = "Caf\xe9 \u2013 [x]({})\r\n"
    files = {"ansi.md": "cp1252", "wide.md": "utf-16"}
    folder = repository({name: page.format("g.md").encode(codec) for name, codec in files.items()} | {"g.md": GUIDE})
    change(folder, {"g.md": None, "h.md": GUIDE})
    run = cli("check", ".", "--fix")
    assert (folder / "ansi.md").read_bytes() == page.format("h.md").encode("cp1252")
    assert (folder / "wide.md").read_bytes() == page.format("g.md").encode("utf-16")
    assert (run.code, run.out.partition(":")[0]) == (1, "wide.md")


def test_in_a_generators_sources_only_the_path_changes(repository, cli):
    start = {"mkdocs.yml": "", "docs/a.md": "[x](g.md#its_own_slug) [y](#any)\n", "docs/g.md": GUIDE}
    folder = repository(start, {"docs/g.md": None, "docs/h.md": GUIDE})
    assert cli("check", ".", "--fix").code == 0
    assert (folder / "docs/a.md").read_text() == "[x](h.md#its_own_slug) [y](#any)\n"


def test_the_diff_is_a_patch_and_changes_nothing(repository, cli):
    folder = repository({"a.md": "[x](g.md)\n", "g.md": GUIDE}, {"g.md": None, "h.md": GUIDE})
    run = cli("check", ".", "--diff")
    assert (run.code, run.out) == (1, "--- a/a.md\n+++ b/a.md\n@@ -1 +1 @@\n-[x](g.md)\n+[x](h.md)\n")
    assert "g.md is now h.md" in run.err
    assert git(folder, "status", "--porcelain") == ""


def test_fix_with_out_compares_with_the_check_before_it(repository, cli, tmp_path):
    folder = repository({"a.md": "[x](g.md)\n", "g.md": GUIDE})
    words = ["check", ".", "--fix", "--out", tmp_path / "out", "--baseline", "previous"]
    assert cli(*words).code == 0
    change(folder, {"g.md": None, "h.md": GUIDE, "b.md": "[y](lost.md)\n"})
    run = cli(*words)
    assert (run.code, run.out.count("\n"), (folder / "a.md").read_text()) == (1, 1, "[x](h.md)\n")


def test_a_shallow_clone_is_mended_as_far_as_it_goes(repository, cli, tmp_path, monkeypatch):
    start = {"a.md": "[x](g.md) [y](k.md)\n", "g.md": GUIDE, "k.md": LICENCE}
    git(tmp_path, "clone", "--depth=1", repository(start, {"g.md": None, "h.md": GUIDE}).as_uri(), "clone")
    monkeypatch.chdir(tmp_path / "clone")
    git(tmp_path / "clone", "mv", "k.md", "l.md")
    run = cli("check", ".", "--fix")
    assert (run.code, (tmp_path / "clone/a.md").read_text()) == (1, "[x](g.md) [y](l.md)\n")
    assert "this clone is shallow" in run.err


def test_a_partial_clone_fetches_nothing(repository, cli, tmp_path, monkeypatch):
    origin = repository({"a.md": "[x](g.md#usage)\n", "g.md": GUIDE}, {"g.md": GUIDE.replace("Usage", "Use")})
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", origin.as_uri(), "clone")
    monkeypatch.chdir(tmp_path / "clone")
    objects = set(tmp_path.glob("clone/.git/objects/**/*"))
    assert "lacks the older versions" in cli("check", ".", "--fix").err
    assert set(tmp_path.glob("clone/.git/objects/**/*")) == objects


def test_without_the_program_like_names_are_still_mended(repository, cli, monkeypatch):
    folder = repository({"a.md": "[x](g.md) [y](K.md)\n", "g.md": GUIDE, "k.md": ""}, {"g.md": None, "h.md": GUIDE})
    monkeypatch.setenv("PATH", "")
    run = cli("check", ".", "--fix")
    assert (run.code, (folder / "a.md").read_text()) == (1, "[x](g.md) [y](k.md)\n")
    assert run.err.count("the git program was not found") == 1


def test_git_runs_no_configured_program_and_changes_nothing_of_its_own(repository, cli, tmp_path):
    folder = repository({"a.md": "[x](g.md#usage)\n", "g.md": GUIDE, ".gitattributes": "*.md filter=f diff=f\n"})
    change(folder, {"g.md": None, "h.md": GUIDE.replace("Usage", "Use")})
    os.utime(folder / "a.md", (1, 1))  # so that `git status` would read it, and refresh the index
    for key in ("core.fsmonitor", "core.pager", "diff.external", "diff.f.textconv", "filter.f.clean"):
        git(folder, "config", key, f"touch '{(tmp_path / 'ran').as_posix()}'; cat")
    before = {path: path.read_bytes() for path in folder.glob(".git/**/*") if path.is_file()}
    assert (cli("check", ".", "--fix").code, (folder / "a.md").read_text()) == (0, "[x](h.md#use)\n")
    assert {path: path.read_bytes() for path in folder.glob(".git/**/*") if path.is_file()} == before
    assert not (tmp_path / "ran").exists()


def test_a_clean_check_imports_nothing_that_asks_git(repository):
    repository({"a.md": "[x](g.md)\n", "g.md": GUIDE})
    program = "import sys; from crawlkit.cli import main; main(['check', '.']); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "crawlkit.terminal.faults" in modules
    assert [name for name in modules if name.startswith("crawlkit.fixing.")] == []


def test_a_built_site_follows_pages_headings_and_images(repository, cli):
    index = "[a]({0}/#{1}) [b](/{0}/) [c]({2}) ![d](/{3})\n"
    before = {"docs/index.md": index.format("g", "usage", "g.md", "a.png"), "docs/g.md": f"{GUIDE}\n[up](../)\n"}
    after = {"docs/g.md": None, "docs/how/h.md": before["docs/g.md"].replace("Usage", "Use it")}
    folder = repository(before | {"static/a.png": "\0"}, after | {"static/a.png": None, "static/img/b.png": "\0"})
    home = '<a href="g/#usage">a</a> <a href="/g/">b</a> <a href="g.md">c</a> <img src="/a.png" alt="d">'
    page = '<h2 id="use_it">Use it</h2> <a href="../">up</a>'
    change(folder, {"site/index.html": home, "site/how/h/index.html": page, "site/img/b.png": "\0"})
    cli("crawl", "--folder", "site", "--sources", "docs", "--out", "out", "--profile", "ci")
    assert cli("fix", "out", "--write").code == 0
    assert (folder / "docs/index.md").read_text() == index.format("how/h", "use_it", "how/h.md", "img/b.png")
    assert (folder / "docs/how/h.md").read_text().endswith("[up](../../)\n")


def test_only_a_check_of_all_its_files_calls_a_baselines_line_stale(repository, cli, tmp_path):
    folder = repository({"docs/a.md": "[x](lost.md)\n", "docs/b.md": "# Sound\n"})
    cli("check", "docs", "--out", tmp_path / "out")
    cli("report", tmp_path / "out", "--format", "baseline", "--output", "known.txt")
    change(folder, {"ignored.txt": "lost\n"})
    assert "stale" not in cli("check", "docs/b.md", "--baseline", "known.txt", "--ignore-file", "ignored.txt").err
    change(folder, {"docs/a.md": "# Mended\n"})
    assert "line 5 (broken docs/lost.md)" in cli("check", "docs", "--baseline", "known.txt").err
    assert "ignored.txt has 1 stale line" in cli("check", ".", "--ignore-file", "ignored.txt").err


def test_a_file_whose_accent_a_mac_lists_apart_is_not_deleted(repository):
    folder = repository({"caf\u00e9.png": "png"})
    git(folder, "config", "core.precomposeunicode", "true")
    (folder / "caf\u00e9.png").rename("cafe\u0301.png")
    assert History(Git(folder)).blob("caf\u00e9.png", 0)
