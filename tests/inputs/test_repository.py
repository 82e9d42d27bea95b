"""Which links of a repository `crawlkit check` judges, and what it says of the others."""

import json
import subprocess
from urllib.parse import unquote

import pytest

from tests.support.files import write_tree


def git(*words):
    subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@a.test", *words], check=True, capture_output=True)


@pytest.fixture
def check(tmp_path, monkeypatch, cli):
    """`check(files, *words)` gives the `file:line` of each finding, and all that the command has printed."""
    monkeypatch.chdir(tmp_path)
    git("init", "-b", "main")

    def run(files, *words):
        write_tree(tmp_path, files)
        result = cli("check", *(words or ["."]))
        return [":".join(line.split(":")[:2]) for line in result.out.splitlines()], result.out + result.err

    return run


SOURCE = """\
# A
[a](#a) [b](#own.slug) [c](/route) [d](./b) [e](b.md#own-slug) [f](../a/) [g][plugin.label] ![h](@assets/a.png)
[a](lost.md#a)
![a](./lost.png)
"""


@pytest.mark.parametrize(
    ("config", "text", "content", "output"),
    [
        ("mkdocs.yml", "# docs_dir: a\ndocs_dir: 'pages'\nsite_dir: out  # b\n", "pages", "out"),
        ("doc/conf.py", "", "doc", "doc/_build/html"),
        ("website/docusaurus.config.ts", "presets: [{docs: {path: '../docs'}}]", "docs", "website/build"),
        ("docs/.vitepress/config.mts", "export default { srcDir: './src' }", "docs/src", "docs/.vitepress/dist"),
        ("astro.config.mjs", "", "src", "dist"),
        ("config.toml", 'baseURL = "/"', "content", "public"),
        ("docs/_config.yml", "", "docs", "docs/_site"),
        ("book.toml", '\ufeff[book]\r\nsrc = "text"\r\n', "text", "book"),
    ],
)
def test_a_generators_sources(check, config, text, content, output):
    files = {
        config: text,
        f"{content}/a.md": SOURCE,
        f"{content}/b.md": "",
        "README.md": f"[a]({content}/a.md#a)\n[b](#b)",
    }
    places, log = check(files)
    assert places == ["README.md:2", f"{content}/a.md:3", f"{content}/a.md:4"]
    assert "so 9 links could not be checked in full" in log
    assert f"crawlkit crawl --folder {output} --sources {content} " in log


@pytest.mark.parametrize(
    ("config", "text", "url"),
    [
        ("mkdocs.yml", "site_url: https://a.test/tool", "https://a.test/tool/"),
        (
            ".vitepress/config.js",
            "  sidebar: {\n    base: '/guide/',\n  },\n  base: '/tool/',",
            "http://localhost/tool/",
        ),
    ],
)
def test_the_command_for_the_build_has_its_url(check, config, text, url):
    assert f"crawlkit crawl {url} --folder" in check({config: text, "docs/a.md": "[a](/a)"})[1]


def test_a_link_that_the_generator_may_read_otherwise(check):
    page = '<img src="../a.png">\n\n![a](../a.png)\n[b](api/made.md)\n\n!!! note\n\n    [c](lost.md)\n'
    files = {"mkdocs.yml": "", ".gitignore": "api/\n", "docs/use/a.md": page.replace("../a.png", "../b.png", 1)}
    assert check(files | {"docs/use/b.png": "", "docs/use/a.png": ""})[0] == ["docs/use/a.md:3", "docs/use/a.md:8"]


def test_an_image_may_be_relative_to_the_url_of_its_page(check):
    page = "![a](../../assets/a.png)\n![b](../../assets/lost.png)"
    assert check({"_config.yml": "", "docs/a.md": page, "assets/a.png": ""})[0] == ["docs/a.md:2"]


def test_a_theme_may_supply_an_image(check):
    page = "![a](img/favicon.ico) ![b](img/logo.png)\n![c](img/lost.png)"
    files = {"mkdocs.yml": "theme:\n  custom_dir: theme\n", "docs/a.md": page, "theme/img/logo.png": ""}
    assert check(files)[0] == ["docs/a.md:2"]


def test_what_git_ignores(check, tmp_path, monkeypatch):
    page = "[a](notes.md)\n[b](build/a.png)\n[c](forced.log) [d](new.txt) [e](src)\n![f](src\\a.py)"
    files = {".gitignore": "notes.md\nbuild\n*.log", "a.md": page, "build/a.md": "![a](a.png)"}
    write_tree(tmp_path, files | dict.fromkeys(["notes.md", "build/a.png", "forced.log", "new.txt", "src/a.py"], ""))
    git("add", "-f", "forced.log", "src")
    places, log = check({})
    assert places == ["a.md:1", "a.md:2", "a.md:4"]
    assert log.count("Git ignores it") == 2
    assert "a backslash" in log
    assert check({}, "build")[0] == []
    monkeypatch.setenv("PATH", "")
    assert check({})[0] == places


@pytest.mark.parametrize("remote", ["git@github.com:Acme/tool.git", "https://a:b@github.com/acme/tool/"])
def test_links_to_the_repository_itself(check, tmp_path, remote):
    git("remote", "add", "origin", remote)
    git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    home = "https://github.com/acme/tool"
    lines = [
        f"{home}/blob/trunk/docs/a%20b.md#use {home}/tree/HEAD/docs {home}/blob/trunk/README.md?plain=1#L3",
        f"{home}/blob/main/lost.md {home}/blob/trunk-2/lost.md {home}s/blob/trunk/lost.md {home}/issues/1 {home}#top-1",
        f"{home}/blob/trunk/lost.md",
        f"{home}/blob/trunk/docs/a%20b.md#lost",
        "https://raw.githubusercontent.com/acme/tool/refs/heads/trunk/lost.png",
        f"{home}#lost",
        "# Top 1",
    ]
    places, log = check({"README.md": "\n".join(lines), "docs/a b.md": "## Use"})
    assert places == [f"README.md:{line}" for line in (3, 4, 5, 6)]
    assert "4 URLs not checked" in log


def test_what_is_not_checked_is_counted(check, tmp_path):
    files = {
        "README.md": "[a](../../generate) [b](../../wiki/a.b) <http://localhost:1/a> <https://api.example.org/>",
        ".github/PULL_REQUEST_TEMPLATE.md": "[a](../blob/main/CONTRIBUTING.md)",
        ".github/ISSUE_TEMPLATE/bug.md": "[a](issues?q=a)",
        "row.html": '<a href="{% url "home" %}">a</a> <img src="%PUBLIC_URL%/a.png"> <a href="/login">b</a>',
        "a.mdx": '<img src={picture} /> <Card href="setup" />',
    }
    assert check(files, ".", "--check-external", "--out", "out")[0] == []
    skipped = json.loads((tmp_path / "out/summary.json").read_text())["skipped_counts"]
    assert skipped == {"example": 2, "host_page": 4, "template": 5}


def test_a_file_above_the_repository_is_dead(check):
    page = "[a](../../docs/b.md)\n![b](../../../a.png)\n[c](../../blob/v1/b.md) ![d](../../workflows/a/badge.svg)"
    assert check({"a.md": page, "docs/b.md": "", "a.png": ""})[0] == ["a.md:1", "a.md:2"]


def test_exempt_links_and_undefined_references(check):
    files = {
        "a.md": "<!-- crawlkit-ignore-next-line -->\n[a](later.md) [b][later]\n[a](later.md)\n[c][lost]",
        "b.html": '<!-- crawlkit-ignore-start -->\n<img\nsrc="a.png">\n<!-- crawlkit-ignore-end -->\n<img src="b.png">',
    }
    places, log = check(files)
    assert places == ["a.md:3", "a.md:4", "b.html:5"]
    assert "warning: undefined_reference lost" in log


def test_a_charset_in_an_example_is_not_the_files(check):
    files = {"a.md": '```\n<meta charset="windows-1252">\n```\n[a](é.md)', "é.md": ""}
    assert check(files)[0] == []


def test_what_sphinx_left_unresolved(quick_crawl, tmp_path):
    page = """<span class="xref std std-doc">setup</span> <span class="xref std std-ref">intro</span>
        <a href="/"><span class="xref std std-term">known</span></a> <code class="xref py py-class">int</code>"""
    run = quick_crawl("http://localhost/", folder=write_tree(tmp_path / "site", {"index.html": page}))
    assert [(each["kind"], each["url"]) for each in run.findings] == [
        ("undefined_reference", name) for name in ("intro", "setup")
    ]
    assert run.code == 0


def test_the_attributes_that_macos_keeps_beside_a_file_are_no_page(check):
    places, log = check({"a.md": "[a](lost.md)", "._a.md": b"\0\5\26\7\0\2\0\0Mac OS X"})
    assert places == ["a.md:1"] and "in 1 file" in log


JOINED, APART = "caf\u00e9", "cafe\u0301"


@pytest.mark.parametrize(
    ("precomposes", "is_tracked_apart", "dead_line"), [("true", False, 2), ("true", True, 1), ("false", False, 1)]
)
def test_an_accent_is_spelt_as_git_records_it(check, tmp_path, precomposes, is_tracked_apart, dead_line):
    page = "".join(f"[a]({name}/{name}.md#a)\n" for name in (JOINED, APART))
    write_tree(tmp_path, {"a.md": page, f"{APART}/{APART}.md": "# A\n[a](lost.md) [b](../a.md) [c](#a)"})
    if is_tracked_apart:
        git("-c", "core.precomposeunicode=false", "add", ".")
    git("config", "core.precomposeunicode", precomposes)
    assert check({})[0] == [f"a.md:{dead_line}", f"{APART}/{APART}.md:2"]


@pytest.mark.parametrize("written", [JOINED, JOINED.title(), APART])
def test_a_fix_spells_an_accent_as_git_records_it(check, tmp_path, written):
    git("config", "core.precomposeunicode", "true")
    check({"a.md": f"[a]({written}.md)", f"{APART}.md": ""}, ".", "--fix")
    assert unquote((tmp_path / "a.md").read_text()) == f"[a]({JOINED}.md)"
