"""What is declared on an option, and the switches that spell `checks` and `skip_checks`."""

import json

import pytest

from crawlkit.options import DECLARED, Affects, Options, affecting, resolve
from crawlkit.options.checks import SWITCHES, chosen_checks
from crawlkit.options.declaration import BOOLEAN, Option

URL = {"url": "https://example.com/"}


def meaning(options):
    return set(chosen_checks(options)), options.compares_every_page


def stored(**arguments):
    return json.loads(json.dumps(resolve(URL | arguments).stored()))


def test_an_option_must_say_what_it_affects():
    with pytest.raises(TypeError, match="affects"):
        Option("Scope", False, BOOLEAN, "Help")


def test_an_option_that_affects_anything_is_fixed_unless_it_says_otherwise():
    assert Option("Scope", False, BOOLEAN, "Help", affects=Affects.REACH).on_resume == "fixed"
    assert Option("Scope", False, BOOLEAN, "Help", affects=Affects.NOTHING).on_resume == "free"


def test_a_secret_cannot_be_left_to_the_lead_to_send():
    with pytest.raises(TypeError, match="in_worker"):
        Option("HTTP", False, BOOLEAN, "Help", affects=Affects.NOTHING, secret=True)


def test_declarations_name_only_options():
    named = {name for option in DECLARED.values() for name in (option.idle_without, option.paired_with) if name}
    assert named and named <= DECLARED.keys()


def test_an_option_that_hides_links_affects_findings_and_stored_pages():
    assert "tags" in set(affecting(Affects.FINDINGS)) & set(affecting(Affects.STORED_PAGES))
    assert "max_depth" not in affecting(Affects.STORED_PAGES)


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_switch_is_a_spelling(switch):
    kinds = SWITCHES[switch]
    assert resolve(URL | {switch: True}) == resolve(URL | {"checks": kinds})
    assert resolve(URL | {switch: False}) == resolve(URL | {"skip_checks": kinds})
    assert not hasattr(Options(), switch) and switch not in stored(**{switch: True})


def test_a_switch_overrides_a_profile_and_adds_to_its_lists():
    assert resolve(URL | {"profile": "fast", "check_anchors": True}).runs("missing_anchor")
    assert resolve(URL | {"profile": "fast", "skip_checks": "redirect"}).skip_checks == ("redirect", "missing_anchor")


@pytest.mark.parametrize(
    ("old", "given", "same_as"),
    [
        ({}, [], {}),
        ({"check_anchors": False}, ["check_anchors"], {"skip_checks": "missing_anchor"}),
        ({}, ["check_soft_404"], {"skip_checks": "soft_404"}),
        ({"check_soft_404": True}, ["check_soft_404"], {"checks": "soft_404"}),
        ({"check_html": True, "logs": ["bad_html"]}, ["logs"], {"checks": "bad_html"}),
        ({"fail_on": ["missing_title"]}, ["fail_on"], {}),
        ({"checks": ["indexing"]}, ["checks"], {"checks": "indexing"}),
        ({"checks": ["bad_html"]}, ["checks", "check_html"], {}),
    ],
)
def test_the_switches_that_earlier_versions_stored_mean_the_same(old, given, same_as):
    defaults = {"check_anchors": True, "check_html": False, "check_soft_404": False, "check_seo": False}
    options = Options.from_stored(defaults | old | {"_given": given})
    assert meaning(options) == meaning(resolve(URL | same_as))


@pytest.mark.parametrize("again", [{}, {"checks": "links"}, {"check_html": True}, {"checks": "bad_html,links"}])
def test_resume_takes_any_spelling_of_the_same_checks(again):
    before = stored(checks="links", logs="bad_html")
    assert meaning(resolve({"resume": True} | again, stored=before)) == meaning(Options.from_stored(before))


@pytest.mark.parametrize("change", [{"check_seo": True}, {"check_soft_404": True}, {"skip_checks": "redirect"}])
def test_resume_refuses_other_checks(change, refusal):
    assert "cannot change on resume" in refusal(resolve, {"resume": True} | change, stored=stored())


def test_resume_refuses_a_gate_on_a_check_that_was_skipped(refusal):
    before = stored(skip_checks="thin_content")
    assert "thin_content needs a new crawl" in refusal(resolve, {"fail_on": "thin_content"}, stored=before)


def test_resume_names_the_option_that_changed_although_a_check_depends_on_it(refusal):
    message = refusal(resolve, {"sitemap_sources": "robots"}, stored=stored(checks="indexing"))
    assert message.startswith("sitemap_sources: ")
