"""Finding things in an open report."""

import csv
from urllib.parse import urlencode


def card(page, heading):
    return page.locator("section", has=page.get_by_role("heading", name=heading))


def addresses(page):
    """The URLs of the table's rows that are drawn."""
    return page.locator(".grid-row .address")


def detail(url):
    return f"#/url?{urlencode({'u': url})}"


def go(page, fragment):
    """Returns once the view is drawn."""
    page.evaluate(
        """(fragment) => new Promise((done) => {
            addEventListener("hashchange", done, { once: true });
            if (location.hash === fragment) done();
            else location.hash = fragment;
        })""",
        fragment,
    )


def exported(page, fragment):
    """The rows of the file that a view exports."""
    go(page, fragment)
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
