"""The shop in `react/`, built and served by Vite. It has a router, lazy routes, fetched data and some faults."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from tests.downloadhandlers.browser import npm
from tests.support.namespace import Namespace

URL = "http://127.0.0.1:4173"
FINDINGS = {
    ("broken", "/bowler.png"),
    ("missing_anchor", "/story#awards"),
    ("redirect", "/shop"),
    ("soft_404", "/products/fez"),
    ("soft_404", "/sale"),
}
SITEMAP = ["/", "/products", "/products/beret", "/products/bowler", "/story"]
_PACKAGES = ("vite@8.4.6", "react@19.3.1", "react-dom@19.3.1", "react-router@7.18.8")


@contextmanager
def react_shop(folder):
    """Build the shop into `folder / "dist"`, and yield the namespace in which it is served at `URL`."""
    shutil.copytree(Path(__file__).with_name("react"), folder)
    npm.install(folder, *_PACKAGES)
    vite = folder / "node_modules/.bin/vite"
    with Namespace() as namespace:
        namespace.run(vite, "build", folder)
        namespace.serve(vite, "preview", folder, "--host", "127.0.0.1", port=4173, log=folder / "server.log")
        yield namespace


def outcome(run):
    """Return a crawl's findings and sitemap, in the form of `FINDINGS` and `SITEMAP`."""
    findings = {(finding["kind"], finding["url"].removeprefix(URL)) for finding in run.findings}
    return findings, [url.removeprefix(URL) for url in run.sitemap]
