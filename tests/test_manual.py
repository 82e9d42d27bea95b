"""The manual's links work, and each guide is followed as it is written."""

import os
import re
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qs

import pytest

from tests.support import runs
from tests.support.applications.application import prose
from tests.support.site import Reply, links, redirect

DOCS = runs.ROOT / "docs"
PRELUDE = """
crawlkit() { command crawlkit "$@"; echo "exit $?"; }
scrapy() { command scrapy "$@"; echo "exit $?"; }
"""


def test_the_links_work_and_the_readme_names_every_page(quick_crawl, monkeypatch):
    monkeypatch.chdir(runs.ROOT)
    run = quick_crawl(files=["README.md", "CHANGELOG.md", "docs", "examples/README.md", "benchmarks/README.md"])
    assert run.findings == []
    readme = (runs.ROOT / "README.md").read_text("utf-8")
    assert [page for page in DOCS.rglob("*.md") if f"]({page.relative_to(runs.ROOT).as_posix()})" not in readme] == []


def blocks(guide):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", (DOCS / "guides" / guide).read_text("utf-8"))


def follow(guide, folder, own):
    """Run the guide's commands and save its files, with `own` in place of its placeholders. Gives the exit codes."""
    script = PRELUDE
    for language, text in blocks(guide):
        if language == "sh":
            script += text
        elif language in ("toml", "python"):  # the first line names the file
            script += f"cat >> {text.split()[1]} <<'END'\n{text}END\n"
    for placeholder, value in own.items():
        script = script.replace(placeholder, str(value))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    output = runs.run(["bash", "-c", script], env={"PATH": path}, cwd=folder).output
    return [int(code) for code in re.findall(r"(?m)^exit (\d+)$", output)], output


def shown(guide):
    """What the guide says that the commands print."""
    return [text for language, text in blocks(guide) if language == "text"]


@pytest.mark.slow
def test_the_sitemap_guide(serve, tmp_path):
    site = serve({"/": links("/a", "/a?sort=up", "/tag/x"), "/a": "A", "/a?sort=up": "Sorted", "/tag/x": "X"})
    published = tmp_path / "www"
    published.mkdir()
    codes, output = follow("sitemap.md", tmp_path, {"https://example.com": site.url, "/var/www/example": published})
    assert codes == [0, 0, 0], output
    assert runs.Run(published, 0).sitemap == [site / "", site / "a"]


@pytest.mark.slow
def test_the_docs_build_guide(tmp_path):
    (tmp_path / "docs").mkdir()
    for name, text in {
        "mkdocs.yml": "site_name: Tool\nsite_url: https://example.com/project/\n",
        "docs/index.md": "# Tool\n\nFirst [set up](setpu.md).\n\nSee [the old FAQ](faq.md).\n",
        "docs/guide.md": "# Guide\n\nFirst take these [steps](setup.md#Install).\n",
        "docs/setup.md": "# Setup\n\n## Install\n",
    }.items():
        (tmp_path / name).write_text(text)
    codes, output = follow("docs-build.md", tmp_path, {})
    assert codes == [1, 0, 0, 0, 1, 0, 0], output
    assert [text for text in shown("docs-build.md") if text not in output] == []
    assert "(setup.md#install)" in (tmp_path / "docs/guide.md").read_text()
    known = [line for line in (tmp_path / "known.txt").read_text().splitlines() if not line.startswith("#")]
    assert known == ["broken https://example.com/project/faq.md"]


@pytest.mark.slow
def test_the_audit_guide(serve, tmp_path):
    def sign_in(hit):
        if parse_qs(hit.body.decode()) == {"user": ["ann"], "password": ["the password"]}:
            return redirect("/", 302, **{"Set-Cookie": "in=1"})
        return "<form method=post><input name=user><input name=password type=password></form>"

    def home(hit):
        posts = '<a href="/posts/1">Our plans</a> <a href="/posts/2">Open day</a>'
        posts += '<a href="/posts/1?feature">Feature</a>'
        return posts if hit.headers["Cookie"] == "in=1" else redirect("/login", 302)

    site = serve({"/": links("/team"), "/team": [Reply(status=404), "Team"]})
    app = serve({"/": home, "/login": sign_in, "/posts/*": "A post"})
    codes, output = follow("audit.md", tmp_path, {"https://example.com": site.url, "https://app.example.com": app.url})
    assert codes == [0, 0, 0, 0, 3, 0], output
    assert [target for target in app.requested if "posts" in target] == ["/posts/1", "/posts/2"]
    assert [text for text in shown("audit.md") if text not in output] == []
    assert f"Fixed findings\n  broken  {site / 'team'}" in output
    assert (tmp_path / "for-editors.xlsx").exists()
    assert not (tmp_path / "audit-app/sitemap.xml").exists()


@pytest.mark.slow
def test_the_move_guide(serve, tmp_path):
    """The site moves after the first crawl, and takes its redirects from moves.csv once that is there."""

    def answer(hit):
        names = ("/new/beans", "/new/peas") if (tmp_path / "old/summary.json").exists() else ("/beans", "/peas")
        table = tmp_path / "moves.csv"
        targets = dict(line.split(",")[:2] for line in table.read_text().splitlines()) if table.exists() else {}
        if hit.target in names:
            return f"<main>{prose(hit.target.removeprefix('/new'))}</main>"
        if target := targets.get(site.url + hit.target):
            return redirect(target)
        return links(*names) if hit.target == "/" else Reply(status=404)

    site = serve({"/*": answer})
    codes, output = follow("move.md", tmp_path, {"https://example.com": site.url})
    assert codes == [0] * 7, output
    assert 'location = "/peas" { return 301 "/new/peas"; }' in (tmp_path / "moves.conf").read_text()
    assert "Pages moved: 2." in output


@pytest.mark.slow
def test_the_index_guide(serve, tmp_path):
    """The trial and the first update see the site as it was."""
    site = serve(
        {
            "/": links("/beans", "/peas"),
            "/beans": ["Sow in May", "Sow in May", "Sow in June"],
            "/peas": ["Peas", "Peas", Reply(status=404)],
        }
    )
    codes, output = follow("index-in-step.md", tmp_path, {"https://example.com": site.url})
    assert (codes, output.count("stored")) == ([0, 0, 0], 4), output
    assert "+ Sow in June" in output
    with closing(sqlite3.connect(tmp_path / "index.db")) as index:
        assert index.execute("SELECT url FROM page('June OR May OR title:Peas')").fetchall() == [(site / "beans",)]
        assert index.execute("SELECT count(*) FROM page").fetchone() == (2,)


@pytest.mark.slow
def test_the_scrapy_guide(serve, tmp_path):
    site = serve({"/": links("/guides/beans") + '<img src="/gone.png">', "/guides/beans": "<h1>Beans</h1>"})
    codes, output = follow("scrapy.md", tmp_path, {"https://example.com": site.url})
    assert codes == [0, 0, 1], output
    project = runs.Run(tmp_path / "shop", 0)
    assert project.lines("guides.jsonl") == [{"url": site / "guides/beans", "heading": "Beans"}]
    assert runs.Run(project.out / "crawls/titles", 0).sitemap == [site / "guides/beans"]
    assert runs.Run(project.out / "crawls/guides", 0).found("broken") == [site / "gone.png"]
