"""`crawlkit check`, and the option `files` that it stands on."""

import pytest

import crawlkit
from crawlkit.cli import main
from crawlkit.parsing.markdown import heading_ids, to_html
from tests.fixing.repositories import git
from tests.support import runs
from tests.support.files import write_tree

README = """\
---
link: "[a](front-matter.md)"
---
# The `tool`: what's *new*?

[a](#the-tool-whats-new) [b](#The-Tool-Whats-New) [c](#user-content-again-1) [d](#raw) [e](#named) [f](#readme)
[g](docs) [h](docs/#inside) [i](/docs/use.md#über) [j](main.py#L1) [k](docs/use.md?plain=1#L1) [l](other/a.md#here)
[m](../../issues) [n](<docs/my file.md>) [o](http://localhost/admin) the <title> of README.md `[p](code.md)`[^1]

## Again
<h2>Again</h2>
<p id="raw"><a name="named"></a><img src="Logo.png"></p>

    [q](indented.md)

| [r](docs/use) | [s](docs/Use.md) |
|---|---|
| [t](../README.md) | [u][ref] [v](file:///notes) [w](other/a.md#gone) |

[ref]: docs/gone.md
[^1]: Footnote
"""
FILES = {
    ".git/HEAD": "ref: refs/heads/main\n",
    "README.md": README,
    "main.py": "",
    "logo.png": "",
    "other/a.md": "# Here\n[not asked for](nothing.md)",
    "docs/README.md": "Inside\n======\n",
    "docs/use.md": "## Über\r\n\r\n[up](../README.md#again-2)\r\n".encode("utf-16"),
    "docs/my file.md": "",
    "docs/page.html": '<a href="use.md">a</a>\n<a href="#nope">b</a>',
    "docs/.gitignore": "built/\n",
    "docs/built/a.md": "[a](nothing.md)",
    "docs/node_modules/a.md": "[a](nothing.md)",
}


def test_the_command(tmp_path):
    root, scratch = write_tree(tmp_path / "repository", FILES), write_tree(tmp_path, {"scratch/.keep": ""}) / "scratch"
    git(root, "init", "--template=")
    before = set(tmp_path.rglob("*"))
    run = runs.run(
        [*runs.CRAWLKIT, "check", "--check-anchors", "README.md", "docs"], env={"TMPDIR": str(scratch)}, cwd=root
    )
    assert sorted(run.output.splitlines()) == [
        "--fix would mend 3 links, and --diff shows how",
        "9 findings in 5 files; 1 URL not checked: example; 1 URL not checked: host_page",
        "README.md:12:43: broken Logo.png: no such file; did you mean logo.png? (img)",
        'README.md:16:23: broken docs/Use.md: no such file; did you mean docs/use.md? (a "s")',
        'README.md:16:7: broken docs/use: no such file; did you mean docs/use.md? (a "r")',
        'README.md:18:36: bad_url file:///notes: names a file on its author\'s disk (a "v")',
        "README.md:18:55: missing_anchor other/a.md#gone: no id or name 'gone' in the page (a \"w\")",
        'README.md:18:7: broken ../README.md: no such file (a "t")',
        'README.md:20:8: broken docs/gone.md: no such file (a "u")',
        "docs/page.html:2:10: missing_anchor docs/page.html#nope: no id or name 'nope' in the page (a \"b\")",
        "docs/use.md:3: missing_anchor README.md#again-2: no id or name 'again-2' in the page (a \"up\"), "
        "written as ../README.md#again-2",
    ]
    assert (run.code, set(tmp_path.rglob("*"))) == (1, before)


def test_from_a_subfolder_with_fix(tmp_path, monkeypatch):
    page = "[a](/Main.py) [b](../other/a.md#Hree) [c](README.md#insdie)\n"
    monkeypatch.chdir(write_tree(tmp_path, FILES | {"docs/new.md": page}) / "docs")
    assert crawlkit.crawl(files=["new.md", "README.md"], out="../out", report=False).exit_code == 1
    main(["fix", "../out", "--write", "--guess"])
    assert (tmp_path / "docs/new.md").read_text() == "[a](/main.py) [b](../other/a.md#here) [c](README.md#inside)\n"
    assert crawlkit.crawl(files=["new.md"], out="../out", report=False).exit_code == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "name the files or folders"),
        (["nothing.md"], "'nothing.md' does not exist"),
        (["main.py"], "'main.py' is not a Markdown or HTML file"),
        ([".git"], "'.git' holds no Markdown or HTML file"),
        (["README.md", "--url", "a.test"], "url: it cannot go with files"),
        (["README.md", "--folder", "docs"], "leads outside"),
        (["README.md", "--incremental"], "incremental: it needs --out"),
    ],
)
def test_bad_usage(tmp_path, monkeypatch, capfd, words, message):
    monkeypatch.chdir(write_tree(tmp_path, FILES))
    assert main(["check", *words]) == 2
    assert message in capfd.readouterr().err


def test_heading_ids():
    headings = ["A  b", "C++ & snake_case", "🚀 Launch", "हिन्दी", "a", "a", "a-1", "v1.2 (beta)"]
    ids = ["a--b", "c--snake_case", "-launch", "हिन्दी", "a", "a-1", "a-1-1", "v12-beta"]
    assert list(heading_ids(headings)) == ids


def test_each_link_stays_on_its_line():
    source = (
        '- a\n  - [2](2)\n\n```\ncode\n```\n> b  \n> [8](8)\n\n<div>\n<a href="11">\n</div>\n\n|a|\n|-|\n|[16](16)|'
    )
    lines = to_html(source).split("\n")
    assert all(f'href="{number}"' in lines[number - 1] for number in (2, 8, 11, 16))
