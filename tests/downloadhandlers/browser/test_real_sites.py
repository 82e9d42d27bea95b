"""Real builds of React and docsify, over HTTP and as folders, with and without `render`."""

import sys

import pytest

from tests.downloadhandlers.browser import npm, vite
from tests.support.namespace import Namespace

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("chromium")]


def assert_does_not_pass_unrendered(namespace, url, folder, out):
    for source in (None, folder):
        run = namespace.crawl(url, out, profile="ci", folder=source)
        assert (run.code, run.found("unverified")) == (1, [url])
        assert "--render" in run.output and "No broken links" not in run.output


def test_react(tmp_path):
    with vite.react_shop(tmp_path / "shop") as namespace:
        assert_does_not_pass_unrendered(namespace, f"{vite.URL}/", tmp_path / "shop/dist", tmp_path / "plain")
        run = namespace.crawl(vite.URL, tmp_path / "out", render=True)
    assert vite.outcome(run) == (vite.FINDINGS, vite.SITEMAP)


DOCSIFY = {
    "index.html": """<!doctype html><meta charset="utf-8"><div id="app">Loading...</div>
        <script>window.$docsify = {loadSidebar: true}</script><script src="docsify.min.js"></script>""",
    "_sidebar.md": "- [Home](/)\n- [Guide](guide/start.md)",
    "README.md": "# Home\n\n## Welcome\n\n[Sound](guide/start.md#größe) [Lost](guide/start?id=install)",
    "guide/start.md": "# Guide\n\n## Größe\n\n![A map](map.png)\n\n[More](guide/gone.md) [Up](#top-ten) [.](/#welcome)",
}


def test_docsify(tmp_path):
    root = tmp_path / "docs"
    for name, text in DOCSIFY.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    npm.install(tmp_path, "docsify@4.13.1")
    (tmp_path / "node_modules/docsify/lib/docsify.min.js").rename(root / "docsify.min.js")
    url = "http://127.0.0.1:8080/"
    with Namespace() as namespace:
        server = [sys.executable, "-m", "http.server", "8080", "--bind", "127.0.0.1", "--directory", root]
        namespace.serve(*server, port=8080, log=tmp_path / "server.log")
        assert_does_not_pass_unrendered(namespace, url, root, tmp_path / "plain")
        run = namespace.crawl(url, tmp_path / "out", render=True)
    assert {(each["kind"], each["url"], *(on["url"] for on in each["found_on"])) for each in run.findings} == {
        ("broken", f"{url}guide/map.png", f"{url}#/guide/start"),
        ("broken", f"{url}#/guide/gone", f"{url}#/guide/start"),
        ("missing_anchor", f"{url}#/guide/start#install", url),
        ("missing_anchor", f"{url}#/guide/start#top-ten", f"{url}#/guide/start"),
    }
    assert sorted(page for page in run.resources if "#" in page) == [f"{url}#/guide/gone", f"{url}#/guide/start"]
    assert run.sitemap == [url]
