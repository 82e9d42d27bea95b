"""What is public is kept for ever. A change here is a change of that promise."""

import inspect
from dataclasses import fields
from importlib import import_module
from importlib.resources import files

import pytest

import crawlkit

NAMES = {
    "": "Addon CrawlkitError Finding Link OptionError Page PageItem Referrer Result Scraper StorageError "
    "acrawl crawl load pages",
    ".downloadermiddlewares": "DelayMiddleware RetryMiddleware RobotsMiddleware",
    ".linkextractors": "Extractor ExtractorGroup LinkExtractor",
    ".linkfilters": "FilterGroup LinkFilter RelativityFilter RobotsFilter RulesFilter UniquenessFilter",
    ".linkhandlers": "FilteredHandler HandlerGroup LinkHandler",
    ".linktransformers": "DropParams LinkTransformer Resolve TransformerGroup Trim",
    ".pipelines": "GraphPipeline SitemapPipeline SummaryPipeline",
    ".spidermiddlewares": "FilterGroupMiddleware RelativityMiddleware UniquenessMiddleware",
    ".spiders": "SiteSpider",
}
SIGNATURES = {
    "crawl": "(url=None, *, on_page=None, on_link=None, **options)",
    "acrawl": "(url=None, *, on_page=None, on_link=None, **options)",
    "pages": "(url=None, *, on_link=None, **options)",
    "load": "(out)",
    "Result.was_indexed": "(self, url)",
    "Result.write_sitemap": "(self, path)",
    "linkextractors.ExtractorGroup": "(*members, name='extractors')",
    "linkfilters.FilterGroup": "(*members, name='filter_group')",
    "linkfilters.RelativityFilter": "(*sites, subdomains=False, invert=False)",
    "linkfilters.RobotsFilter": "(robots_txt, agent='crawlkit')",
    "linkfilters.RulesFilter": "(rules)",
    "linkfilters.UniquenessFilter": "(*, clean_path=False)",
    "linkhandlers.FilteredHandler": "(handler, link_filter)",
    "linkhandlers.HandlerGroup": "(*members, pool=None)",
    "linktransformers.DropParams": "(*names, whole_query=False)",
    "linktransformers.TransformerGroup": "(*members)",
}


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


@pytest.mark.parametrize("name", NAMES)
def test_names(name):
    module = import_module("crawlkit" + name)
    assert sorted(module.__all__) == NAMES[name].split()
    assert all(getattr(module, exported) for exported in module.__all__)


@pytest.mark.parametrize("path", SIGNATURES)
def test_signatures(path):
    thing = crawlkit
    for name in path.split("."):
        thing = getattr(thing, name)
    bare = [one.replace(annotation=one.empty) for one in inspect.signature(thing).parameters.values()]
    assert str(inspect.Signature(bare)) == SIGNATURES[path]


def test_attributes(site):
    pages = []
    result = crawlkit.crawl(site.url, on_page=pages.append)
    assert public(result) == {
        *("base_url", "unique_urls", "urls_per_depth", "skipped_urls", "error_urls", "domain_regex", "max_depth"),
        *("interrupted", "finish_reason", "pending", "exit_code", "finding_counts", "started_at", "finished_at"),
        "failure",
        *("skipped_counts", "unchecked_counts", "robots_hosts"),
        *("external_robots_skipped", "other_scheme_links", "notices", "ignored_counts", "external_cached"),
        *("out", "findings", "tasks", "graph", "was_indexed", "write_sitemap"),
    }
    assert public(pages[0]) == {
        "markdown",
        *(
            "url",
            "status",
            "error",
            "content_type",
            "depth",
            "title",
            "fields",
            "links",
            "document",
            "scraper",
            "headers",
            "body",
        ),
    }
    assert public(crawlkit.Scraper) == {"exists", "text", "html", "attr", "int", "float", "to_float"}
    assert [field.name for field in fields(crawlkit.Link)][:5] == ["url", "text", "tag", "line", "written"]
    assert public(crawlkit.Link) >= {"fragment", "nofollow", "malformed"}
    assert result.findings[0].keys() == crawlkit.Finding.__annotations__.keys()
    assert result.findings[0].found_on[0].keys() == crawlkit.Referrer.__annotations__.keys()


def test_errors_and_typing():
    assert issubclass(crawlkit.OptionError, crawlkit.CrawlkitError) and issubclass(crawlkit.OptionError, ValueError)
    assert issubclass(crawlkit.StorageError, crawlkit.CrawlkitError)
    assert files("crawlkit").joinpath("py.typed").is_file()
