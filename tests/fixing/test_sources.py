"""A place gets the right source, or none."""

import csv
import json
from pathlib import Path

from crawlkit.cli import main
from crawlkit.core.ending import open_source
from crawlkit.terminal.summary import closing_lines

THEME = '<a href="/theme">Theme</a><a href="/imprint">Imprint</a><a href="/twice">Twice</a>'
FILES = {
    "README.md": "[Theme](/theme)\n",
    "layouts/footer.html": '\n<a href="/imprint">Imprint</a> <a href="/twice">Twice</a>\n',
    "layouts/unused.html": '<a href="/twice">Twice</a> <a href="/theme">Another text</a>\n',
    "docs/index.md": '[Our "terms"](/imprint)\n\n[Theme](/theme)\n\n--8<-- "part.md"\n',
    "docs/part.md": "[Included](/included)\n",
    "docs/02-Blog Posts/2024-01-02-first.md": "[here](/a) [here](/b)\n[here](/a)\n\n    [code](/c)\n\n[code](/c)\n",
    "docs/about.de.md": "[Weg](/weg)\n",
    "docs/about.md": "[Weg](/weg) [:tada: Party](/party)\n",
    "public/index.html": f'<a href="/imprint">Our “terms”</a><a href="/theme">Theme</a>\n{THEME}'
    '<a href="/included">Included</a>',
    "public/blog-posts/first/index.html": '<a href="/a">here</a><a href="/b">here</a>\n<a href="/a">here</a>'
    f'<a href="/c">code</a>{THEME}',
    "public/blog-posts/index.html": '<a href="/b">here</a>',
    "public/de/about/index.html": '<a href="/weg">Weg</a>',
    "public/about/index.html": '<a href="/weg">Weg</a><a href="/party">🎉 Party</a>',
    "public/tags/index.html": THEME + '<a href="/party">🎉 Party</a><a href="/weg">Weg</a>',
}
POST = "docs/02-Blog Posts/2024-01-02-first.md"


def test_sources(project):
    found = {}
    for finding in project(FILES).findings:
        for place in finding.found_on if finding.kind == "broken" else ():
            source = place.source and "{file}:{line}:{column}".format(**place.source)
            found.setdefault(place.written, []).append((place.url.removeprefix("https://site.test"), source))
    footer = "layouts/footer.html:2:10"
    assert found == {
        "/a": [("/blog-posts/first/", f"{POST}:1:8"), ("/blog-posts/first/", f"{POST}:2:8")],
        "/b": [("/blog-posts/", f"{POST}:1:19"), ("/blog-posts/first/", f"{POST}:1:19")],
        "/c": [("/blog-posts/first/", f"{POST}:6:8")],
        "/imprint": [("/", "docs/index.md:1:15"), ("/", footer), ("/blog-posts/first/", footer), ("/tags/", footer)],
        "/included": [("/", "docs/part.md:1:12")],
        "/party": [("/about/", "docs/about.md:1:28"), ("/tags/", None)],
        "/weg": [("/about/", "docs/about.md:1:7"), ("/de/about/", "docs/about.de.md:1:7"), ("/tags/", None)],
        "/theme": [("/", None), ("/", None), ("/blog-posts/first/", None), ("/tags/", None)],
        "/twice": [("/", None), ("/blog-posts/first/", None), ("/tags/", None)],
    }


def test_every_output_prefers_the_source(project, capfd):
    project(FILES)

    def export(name):
        assert main(["report", "out", "--format", name, "--output", "-"]) == 0
        return capfd.readouterr().out

    for name in ("junit", "markdown"):
        assert "docs/part.md:1" in export(name)
    annotations = export("github")
    assert "file=docs/part.md,line=1,col=12," in annotations
    assert annotations.count("file=layouts/footer.html") == 1
    locations = [
        result["locations"][0]["physicalLocation"] for result in json.loads(export("sarif"))["runs"][0]["results"]
    ]
    assert {"artifactLocation": {"uri": "docs/part.md"}, "region": {"startLine": 1, "startColumn": 12}} in locations
    [row] = [row for row in csv.DictReader(export("csv").splitlines()) if row["written"] == "/included"]
    assert (row["source_file"], row["source_line"], row["source_column"]) == ("docs/part.md", "1", "12")
    source = open_source(Path("out"))
    with source.database:
        assert '    in layouts/footer.html:2 "Imprint", shown 3 times' in closing_lines(source, [], 0, False)


def test_a_live_site_has_sources_too(project, serve):
    site = serve({"/docs/": '<a href="guide.html">Guide</a>', "/docs/guide.html": '<a href="/docs/gone.html">Gone</a>'})
    [finding] = project({"guide.md": "\n[Gone](/gone)"}, site / "docs/", folder=None).findings
    assert finding.found_on[0].source == {"file": "guide.md", "line": 2, "column": 8}
