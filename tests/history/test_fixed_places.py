"""A finding that remains, in fewer places."""

import json

import pytest

from tests.support.site import Reply, links, redirect

TWO_LINKS = '<a href="/gone">First</a>\n<a href="/gone">Second</a>'


@pytest.fixture
def diff_after(serve, quick_crawl, cli):
    """`diff_after(answer)` compares two crawls, between which a page with two dead links came to answer so."""

    def compare(answer, *flags, **options):
        site = serve({"/": links("/a", "/gone"), "/a": [TWO_LINKS, answer]})
        quick_crawl(site)
        return cli("diff", quick_crawl(site, **options).out, *flags).out.replace(site.url, "")

    return compare


def test_a_link_that_was_mended_is_named(diff_after):
    assert diff_after('<a href="/gone">Second</a>').splitlines() == [
        "Partly fixed findings",
        "  broken  /gone: 1 place fixed",
        '      on /a line 1 (a "First")',
        "",
        "Partly fixed findings: 1.",
    ]


@pytest.mark.parametrize(
    "answer",
    [
        '\n<a href="/gone">One</a>\n<a href="gone">Two</a>',
        TWO_LINKS.replace("<a ", "<a data-crawlkit-ignore "),
        Reply(status=403),
        redirect("/"),
    ],
    ids=["reworded", "exempted", "unread", "redirected"],
)
def test_a_link_that_is_only_out_of_sight_is_not_fixed(diff_after, answer):
    assert json.loads(diff_after(answer, "--format", "json"))["partly_fixed_findings"] == []
