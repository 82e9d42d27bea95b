"""With default options, a crawl of a real application ends, and its sitemap has what is worth listing."""

import json
import re

import pytest

from crawlkit.urls.rules import UrlRules
from tests.support.applications.datasette import Datasette
from tests.support.applications.django_admin import DjangoAdmin
from tests.support.applications.mediawiki import MediaWiki
from tests.support.applications.wordpress import WordPress
from tests.support.namespace import Namespace

pytestmark = pytest.mark.slow


def crawl_to_the_end(site):
    run = site.crawl(site.url, site.folder / "out")
    assert (run.code, run.summary["finish_reason"]) == (0, "finished")
    assert len(run.resources) <= len(site.requests) <= 2000
    assert set(site.articles) <= set(run.sitemap) and len(run.sitemap) <= len(site.articles) + 60
    return run


def test_a_namespace_has_only_loopback():
    with Namespace() as namespace:
        interfaces = json.loads(namespace.run("ip", "-json", "link", "show", "up"))
    assert [interface["ifname"] for interface in interfaces if interface] == ["lo"]


def test_wordpress_has_the_planted_faults_and_no_other_finding(tmp_path):
    with WordPress(tmp_path) as site:
        run = crawl_to_the_end(site)
        assert [len(site.state()[name]) for name in ("posts", "pages", "comments")] == [31, 5, 11]
    found = [(finding["kind"], finding["url"]) for finding in run.findings]
    assert found == [("broken", site.dead_link), ("broken", site.dead_image)]


@pytest.mark.parametrize("application", [MediaWiki, Datasette])
def test_an_endless_application_ends_and_the_advice_spares_its_content(tmp_path, application):
    with application(tmp_path) as site:
        run = crawl_to_the_end(site)
    messages = [finding["message"] for finding in run.findings if finding["kind"] == "trap"]
    rules = UrlRules(re.findall('the filter "(.*?)"', " ".join(messages)))
    assert 1 <= len(messages) <= 5 and not any(map(rules.excludes, run.sitemap))


def test_djangos_admin_ends_with_every_record_reached(tmp_path):
    with DjangoAdmin(tmp_path) as site:
        run = site.crawl(site / "admin/", tmp_path / "out", cookies=site.cookie, read_only=True)
        assert (run.code, run.summary["finish_reason"]) == (0, "finished")
        assert len(site.requests) < 1000
    assert [run.resources[url]["status_code"] for url in site.records] == [200] * len(site.records)
