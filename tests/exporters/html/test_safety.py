"""Text from a site stays text, and the page can reach nothing."""

from html import escape

from tests.exporters.html.reading import card, detail, exported, go
from tests.support.browser import PHONE, expect

MARKUP = "</script><!--<script><img src=x onerror=alert(1)>$script ${x} \"'&amp;"
QUERY = "/q?a=</script><svg/onload=alert(1)>&b='"
MALFORMED = "http://[<img src=x onerror=alert(1)>"


def test_markup_in_titles_link_texts_and_urls_stays_text(serve, crawl, open_report):
    anchors = [
        (QUERY, MARKUP),
        (MALFORMED, "a\x1b[31m\u202eb"),
        ("/caf%C3%A9/" + "w" * 900, "w" * 900),
        ("/sum", "=1+1"),
    ]
    body = "".join(f'<a href="{escape(href)}">{escape(text)}</a>' for href, text in anchors)
    site = serve({"/": f"<title>{escape(MARKUP)}</title>{body}<a href='javascript:alert(1)'>run</a>"})
    run = crawl(site)
    page = open_report(run.out, "#/findings", viewport=PHONE)
    expect(card(page, "Broken links").locator("q").nth(1)).to_have_text(MARKUP)
    expect(card(page, "Broken links").locator(".head").first).to_contain_text("/café/www")
    expect(card(page, "Malformed links").locator(".head .url")).to_have_text(MALFORMED)
    expect(card(page, "Malformed links").locator("q")).to_have_text(r"a\x1b[31m\u202eb")
    go(page, detail(site / ""))
    expect(page.locator(".hero p")).to_have_text(MARKUP)

    row = next(row for row in exported(page, "#/findings") if row["written"] == "/sum")
    assert row["text"] == "'=1+1"

    own = page.locator(".head .url").evaluate_all("(all) => all.map((a) => a.hash)")
    for fragment in [*own, "#/", "#/tasks", "#/findings?by=page", "#/urls", "#/structure", *map(detail, run.resources)]:
        go(page, fragment)
        expect(page.locator("h1")).not_to_contain_text("not in the report")
        expect(page.locator("img, main script, [onload], [onerror]")).to_have_count(0)
        hrefs = page.locator("a[href]").evaluate_all("(all) => all.map((a) => a.getAttribute('href'))")
        assert all(href.startswith(("#/", site.url)) for href in hrefs)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], fragment


def test_a_url_given_in_the_address_is_not_made_a_link(sample, open_report):
    page = open_report(sample.out, detail("javascript:alert(1)"))
    expect(page.locator(".hero p")).to_have_text("javascript:alert(1)")
    expect(page.locator("main a")).to_have_count(0)


def test_the_policy_forbids_requests(sample, browser, serve):
    site = serve({"/": "reached"})
    with browser.new_page() as page:
        page.goto((sample.out / "report.html").as_uri())
        outcome = page.evaluate(
            "(url) => fetch(url, { mode: 'no-cors' }).then(() => 'sent', () => 'refused')", site.url
        )
    assert (outcome, site.hits) == ("refused", [])


def test_the_other_tests_would_notice_an_error_or_a_request(tab, tmp_path):
    (tmp_path / "noisy.html").write_text("<img src=lost.png><script>alert(1); undefined.x</script>")
    tab.open(tmp_path / "noisy.html")
    assert {noise.partition(":")[0] for noise in tab.take_noise()} == {"request", "console", "dialog", "error"}
