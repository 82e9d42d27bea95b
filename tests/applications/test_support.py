"""The real applications start, have their content, and can reach nothing but loopback."""

import json

import pytest

from tests.support.applications.datasette import Datasette
from tests.support.applications.mediawiki import MediaWiki
from tests.support.applications.wordpress import WordPress
from tests.support.namespace import Namespace

pytestmark = pytest.mark.slow


def test_a_namespace_has_only_loopback():
    with Namespace() as namespace:
        assert [link["ifname"] for link in json.loads(namespace.run("ip", "-json", "link", "show", "up")) if link] == [
            "lo"
        ]


@pytest.mark.parametrize(("application", "articles"), [(WordPress, 36), (MediaWiki, 6), (Datasette, 40)])
def test_every_article_is_served(tmp_path, application, articles):
    with application(tmp_path) as site:
        run = site.crawl(site.articles, tmp_path / "out", max_depth=0)
        assert len(run.sitemap) == articles
        assert len(site.requests) >= articles
