import pytest

from crawlkit.errors import OptionError
from crawlkit.options import resolve
from crawlkit.urls.rules import AcceptRules
from tests.support.site import Reply, links, redirect


@pytest.mark.parametrize(
    ("rule", "accepted"),
    [
        (r"a\.test 403,999", [403, 999]),
        (r"/x{1,2}$  403, 404", [403, 404]),
        (". 404-500", [404, 429, 500]),
        ("https://a 4XX", [403, 404, 429]),
        (r"b\.test 403", []),
    ],
)
def test_rules(rule, accepted):
    rules = AcceptRules([rule])
    assert [status for status in (-1, 403, 404, 429, 500, 999) if rules.accepts("https://a.test/x", status)] == accepted


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("200,429", "for every URL, write '. 200,429'"),
        ("a.test", "is not URL_REGEX STATUS"),
        ("a.test 40", "is not URL_REGEX STATUS"),
        (". 500-400", "did you mean 400-500?"),
        ("( 403", "bad regex"),
    ],
)
def test_bad_rules(rule, said):
    with pytest.raises(OptionError) as refusal:
        resolve({"url": "a.test", "accept": rule})
    assert said in str(refusal.value)


def test_only_that_status_at_that_url_is_good(serve, quick_crawl):
    shut = Reply(status=403)
    doors = {"/doi/1": redirect("/paper/1"), "/doi/2": redirect("/paper/2"), "/paper/*": shut}
    other = serve({"/in/ann": Reply(status=999), "/in/bob": shut, "/shop": shut} | doors)
    paths = ["/in/ann", "/in/bob", "/in/gone", "/shop", "/doi/1", "/doi/2", "/paper/2"]
    site = serve({"/": links(*(other / path for path in paths))})
    run = quick_crawl(site, check_external=True, accept=["/in/ 403,999", "/doi/ 301,403"])
    assert [(finding["kind"], finding["url"], finding["found_on_count"]) for finding in run.findings] == [
        ("broken", other / "in/gone", 1),
        ("unverified", other / "paper/2", 1),
        ("unverified", other / "shop", 1),
    ]
    assert run.summary["unchecked_counts"] == {"unverified": 3}  # /shop and the two papers
    assert other / "in/ann" not in run.summary["error_urls"]
    assert run.resources[other / "in/ann"]["status_code"] == 999
