import pytest

from crawlkit.sitemap.tags import SitemapTags, TagRule


def test_the_last_matching_regex_wins_else_the_default():
    tags = SitemapTags(
        ["priority 0.8 /docs/", "priority 0.9 /docs/café", "priority 0.3 default", "changefreq Daily /docs/"]
    )
    assert tags.for_url("https://a.test/") == {"priority": "0.3"}
    assert tags.for_url("https://a.test/docs/") == {"changefreq": "daily", "priority": "0.8"}
    assert tags.for_url("https://a.test/docs/caf%C3%A9")["priority"] == "0.9"


def test_tags_come_in_the_schemas_order():
    tags = SitemapTags(["priority 1", "changefreq never", "lastmod 2024-05-31T18:00:00+02:00"])
    assert list(tags.for_url("https://a.test/")) == ["lastmod", "changefreq", "priority"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("priority", "is not NAME VALUE"),
        ("prio 1 default", "did you mean 'priority'"),
        ("priority 1.1 default", "0.0 to 1.0"),
        ("priority 1e-1 default", "0.0 to 1.0"),
        ("changefreq weakly default", "did you mean 'weekly'"),
        ("lastmod 2024-02-30 default", "lastmod"),
        ("lastmod 2024-05-31T18:00Z default", "lastmod"),
        ("priority 1 (", "bad regex"),
    ],
)
def test_bad_rules(line, said):
    with pytest.raises(ValueError, match=said):
        TagRule.parse(line)
