import json
import re

from crawlkit import urls
from crawlkit.urls.link import Link
from crawlkit.urls.resolver import LinkResolver


def vectors(shared):
    cases = json.loads((shared / "conformance/url/urltestdata.json").read_bytes())
    return [case for case in cases if isinstance(case, dict)]


def test_http_vectors_resolve_as_listed(shared):
    cases = [case for case in vectors(shared) if case.get("protocol") in ("http:", "https:")]
    assert len(cases) > 200
    assert [urls.join(case["input"], case["base"]) for case in cases] == [case["href"] for case in cases]


def test_failing_vectors_are_no_links(shared):
    cases = [case for case in vectors(shared) if case.get("failure")]
    assert len(cases) > 200
    assert [case["input"] for case in cases if urls.identity(case["input"], case["base"])] == []


def test_a_crawl_requests_what_the_vectors_list(shared):
    """Less the fragment and any login, and with escapes in normal form."""
    resolver = LinkResolver()
    for case in vectors(shared):
        if case.get("protocol") in ("http:", "https:") and not re.search("%[0-9a-fA-F]{2}", case["input"]):
            base = urls.join(case["base"] or "about:blank")
            [link] = resolver.resolve([Link(case["input"])], base, base, "utf-8")
            query = "?" + case["search"][1:] if "?" in case["href"].partition("#")[0] else ""
            assert link.url == f"{case['protocol']}//{case['host']}{case['pathname']}{query}", case
