"""Ten findings of each of the audit's kinds on three real sites, judged again by Chromium's parser and difflib."""

import json
import random
import re
import sys
from difflib import SequenceMatcher
from pathlib import Path
from urllib.parse import urlsplit
from urllib.robotparser import RobotFileParser

import pytest

from crawlkit.checks.kinds import KINDS
from tests.support import missing
from tests.support.applications.wordpress import WordPress
from tests.support.browser import chromium

pytestmark = pytest.mark.slow

CHECKS = {"checks": "indexing,content,links,delivery", "skip_checks": "slow_page"}  # no test measures time
FETCH = """import json, sys, urllib.request
answer = urllib.request.urlopen(sys.argv[1])
print(json.dumps([answer.read().decode(), [name.lower() for name in answer.headers]]))"""
# DOMParser loads nothing and runs nothing.
READ = """html => {
  const page = new DOMParser().parseFromString(html, "text/html"), all = (css) => [...page.querySelectorAll(css)];
  const isNamed = (e) => e.textContent.trim() || e.title || e.ariaLabel || e.querySelector("[alt]:not([alt=''])");
  const facts = {
    title: page.title,
    lang: page.documentElement.lang,
    metas: Object.fromEntries(all("meta[name]").map((meta) => [meta.name, meta.content])),
    headings: all("h1").length,
    emptyLinks: all("a[href]").filter((link) => !isNamed(link)).length,
  };
  const main = page.querySelector("main, [role=main]") ?? page.body;
  main.querySelectorAll("script, style, nav, aside").forEach((element) => element.remove());
  main.querySelectorAll("div, p, li, td, th, dt, dd, h1, h2, h3, h4").forEach((block) => block.after(" "));
  return { ...facts, words: main.textContent.split(/\\s+/).filter((word) => /[\\p{L}\\p{N}]/u.test(word)) };
}"""


class Judge:
    """A method for each kind, which says whether a finding is right."""

    def __init__(self, tab, fetch):
        self.tab, self.fetch = tab, fetch

    def page(self, url):
        return self.tab.evaluate(READ, self.fetch(url)[0])

    def title_length(self, url, message):
        return not 10 <= len(self.page(url)["title"]) <= 60

    def missing_description(self, url, message):
        return not self.page(url)["metas"].get("description")

    def missing_viewport(self, url, message):
        return "viewport" not in self.page(url)["metas"]

    def missing_lang(self, url, message):
        return not self.page(url)["lang"]

    def missing_h1(self, url, message):
        return not self.page(url)["headings"]

    def empty_link(self, url, message):
        return self.page(url)["emptyLinks"]

    def thin_content(self, url, message):
        return len(self.page(url)["words"]) < 200

    def duplicate_content(self, url, message):
        texts = (self.page(each)["words"] for each in (url, message.split()[-1]))
        return SequenceMatcher(None, *texts, autojunk=False).ratio() >= 0.9

    def large_page(self, url, message):
        return len(self.fetch(url)[0].encode()) > 2_000_000

    def missing_security_header(self, url, message):
        return set(message.partition("send ")[2].lower().split(", ")).isdisjoint(self.fetch(url)[1])

    def blocked_by_robots(self, url, message):
        robots = RobotFileParser()
        robots.parse(self.fetch(f"{WordPress.url}/robots.txt")[0].splitlines())
        return not robots.can_fetch("crawlkit", url)

    def missing_from_sitemap(self, url, message):
        def locs(sitemap):
            return re.findall("<loc>(.*?)</loc>", self.fetch(sitemap)[0])

        listed = {loc for part in locs(f"{WordPress.url}/wp-sitemap.xml") for loc in locs(part)}
        return listed and url not in listed and "noindex" not in self.page(url)["metas"].get("robots", "")


def judge_a_sample(run, fetch):
    """Returns how many findings of each kind were judged."""
    judged = {}
    with chromium() as browser:
        judge = Judge(browser.new_page(offline=True), fetch)
        for kind in (kind for kind in run.summary["finding_counts"] if KINDS[kind].group):
            found = [finding for finding in run.findings if finding["kind"] == kind]
            sample = random.Random(1).sample(found, min(10, len(found)))
            assert [each for each in sample if not getattr(judge, kind)(each["url"], each["message"])] == []
            judged[kind] = len(sample)
    print(judged)
    return judged


@pytest.mark.parametrize(("name", "package"), [("python3.11", "python3.11-doc"), ("postgresql-doc-15",) * 2])
def test_a_manual(crawl, name, package):
    if not (root := Path("/usr/share/doc", name, "html")).is_dir():
        missing(f"{root} is not there: apt install {package}")

    def fetch(url):
        return (root / (urlsplit(url).path.lstrip("/") or "index.html")).read_text(), []

    judged = judge_a_sample(crawl(folder=root, **CHECKS), fetch)
    assert judged.keys() >= {"title_length", "missing_description", "thin_content", "missing_h1"}


def test_wordpress(tmp_path):
    with WordPress(tmp_path / "wordpress") as site:
        run = site.crawl(site.url, tmp_path / "out", sitemap_sources="robots", **CHECKS)
        judged = judge_a_sample(run, lambda url: json.loads(site.run(sys.executable, "-c", FETCH, url)))
    assert judged.keys() >= {"duplicate_content", "missing_from_sitemap", "blocked_by_robots", "thin_content"}
