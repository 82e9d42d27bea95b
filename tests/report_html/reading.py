"""Finding things in an open report."""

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
