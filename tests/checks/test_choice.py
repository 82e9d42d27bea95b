"""Turning checks on and off, and moving their limits."""

import pytest

from crawlkit import OptionError
from crawlkit.checks.kinds import KINDS
from crawlkit.options import resolve
from crawlkit.options.checks import chosen_checks, facts_to_read

URL = {"url": "https://example.com/"}
USUAL = set(chosen_checks(resolve(URL)))
SEO = {"missing_title", "duplicate_title", "bad_canonical", "sitemap_not_indexable"}
DELIVERY = {"large_image", "large_page", "slow_page", "missing_security_header", "expiring_certificate"}


@pytest.mark.parametrize(
    ("given", "added"),
    [
        ({"check_seo": True, "fail_on": "all"}, SEO),
        ({"checks": "Delivery, deep_page"}, DELIVERY | {"deep_page"}),
        ({"checks": "delivery", "skip_checks": "slow_page"}, DELIVERY - {"slow_page"}),
        ({"checks": "missing_title,soft_404"}, {"missing_title"}),
        ({"fail_on": "thin_content:internal,missing_title,bad_html"}, {"thin_content", "missing_title", "bad_html"}),
        ({"fail_on": "delivery"}, DELIVERY),
        ({"profile": "audit", "baseline": "previous"}, KINDS.keys() - USUAL),
        ({"profile": "audit", "baseline": "previous", "check_seo": False}, KINDS.keys() - USUAL - SEO),
    ],
)
def test_what_is_turned_on(given, added):
    assert chosen_checks(resolve(URL | given)).keys() == USUAL | added


def test_a_plain_crawl_has_none_of_the_audit_and_reads_nothing_for_it():
    assert not any(KINDS[kind].group for kind in USUAL)
    assert facts_to_read(resolve(URL)) == {"anchors"}


def test_a_chosen_kind_makes_the_crawl_look():
    options = resolve(URL | {"checks": "all", "skip_checks": "bad_html"})
    assert facts_to_read(options) & {"sketch", "markup_errors"} == {"sketch"}


@pytest.mark.parametrize(
    ("limits", "kind", "limit"),
    [
        ("thin_content=50, deep_page=6", "deep_page", 6),
        ('{"large_image": "1.5MB"}', "large_image", 1_500_000),
        ({"duplicate_content": "80%"}, "duplicate_content", 80),
        ({"slow_page": "250 ms"}, "slow_page", 250),
        ({"title_length": 70}, "title_length", (10, 70)),
        ({"title_length": [20, 65]}, "title_length", (20, 65)),
    ],
)
def test_limits(limits, kind, limit):
    assert chosen_checks(resolve(URL | {"checks": "all", "check_limits": limits}))[kind].limit == limit


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"checks": "contnet"}, "checks: .* did you mean 'content'"),
        ({"skip_checks": "thin"}, "skip_checks: .* is not known"),
        ({"check_limits": "missing_h1=2"}, "check_limits: missing_h1 has no limit"),
        ({"check_limits": "deep_page=far"}, "not a limit for deep_page, such as 4 clicks"),
        ({"check_limits": "title_length=70-10"}, "not a limit for title_length"),
        ({"check_limits": "duplicate_content=0.9"}, "a percentage from 50 to 100"),
        ({"checks": "no_such_module.check"}, "checks: cannot load 'no_such_module.check'"),
        ({"checks": [lambda context: ()]}, "cannot name a kind"),
    ],
)
def test_mistakes(given, message):
    with pytest.raises(OptionError, match=message):
        resolve(URL | given)


@pytest.mark.parametrize(
    ("given", "notice"),
    [
        ({"fail_on": "removed_page"}, "removed_page is not checked: it needs baseline"),
        ({"check_limits": "deep_page=3"}, "deep_page is not checked: checks does not name it"),
        ({"fail_on": "deep_page", "skip_checks": "links"}, "deep_page is not checked: skip_checks names it"),
    ],
)
def test_a_check_that_was_named_and_stays_off_gets_a_notice(given, notice):
    assert resolve(URL | given).notices == (notice,)


def test_resuming_cannot_add_a_check_whose_facts_were_not_read():
    stored = resolve(URL).stored()
    assert "deep_page" in chosen_checks(resolve({"fail_on": "deep_page"}, stored=stored))
    with pytest.raises(OptionError, match="missing_alt needs a new crawl"):
        resolve({"fail_on": "missing_alt"}, stored=stored)
