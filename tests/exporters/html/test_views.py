"""What each view shows of a real crawl."""

import re

from tests.exporters.html.reading import addresses, card, detail, go
from tests.support.browser import expect


def test_the_overview_agrees_with_the_other_outputs(sample, open_report):
    page = open_report(sample.out)
    expect(page.locator("h1")).to_have_text("4 problems to fix")
    counts = [len(sample.resources), len(sample.summary["error_urls"]), len(sample.findings)]
    expect(page.locator(".tile strong")).to_have_text([*map(str, counts), re.compile(r"\d ms")])
    expect(page.locator(".legend a")).to_have_text(["200127", "3011", "4043"])
    depths = [str(count) for count in sample.summary["urls_per_depth"].values()]
    expect(card(page, "Depth").locator(".count")).to_have_text(depths)
    times = card(page, "Response time").locator(".count").all_inner_texts()
    assert sum(map(int, times)) == len(sample.resources)
    expect(page.locator(".banner, .note, .fresh")).to_have_count(0)


def test_the_first_screen_says_what_to_do_and_leads_to_the_findings(sample, open_report):
    page = open_report(sample.out)
    tasks = ["Broken links 3 URLs on 3 pages", "Missing anchors 1 URL on 1 page", "Links to redirects 1 URL on 1 page"]
    expect(page.locator(".task h3 a")).to_have_text(tasks)
    expect(page.locator(".task .guidance").last).to_be_in_viewport()
    expect(page.locator(".task .guidance").last).to_contain_text("removed. Link to the final URL.")
    page.get_by_role("link", name="and 1 more").click()
    expect(page.locator(".tally")).to_have_text("3 of 5 findings")


def test_counts_agree_between_views_and_follow_the_search(sample, open_report):
    page = open_report(sample.out, "#/findings?by=page")
    expect(page.locator(".tally")).to_have_text("5 findings on 3 pages")
    page.get_by_role("searchbox").fill("guide")
    options = ["Every kind", "Broken links (2)", "Missing anchors (1)"]
    expect(page.get_by_label("Kind").locator("option")).to_have_text(options)
    go(page, "#/structure")
    expect(page.locator(".tally")).to_have_text("131 URLs, 3 failed, 3 to edit")


def test_a_page_shows_the_facts_of_pages_jsonl(sample, open_report):
    facts = next(row for row in sample.lines("pages.jsonl") if row["url"].endswith("/shop/"))
    page = open_report(sample.out, detail(facts["url"]))
    shown = dict(zip(page.locator("dt").all_inner_texts(), page.locator("dd").all_inner_texts(), strict=True))
    assert [shown[name] for name in ("Indexable", "Link score", "Pages linking in", "Words")] == [
        "Yes",
        *(str(facts[name]) for name in ("link_score", "linking_pages", "words")),
    ]


def test_a_bar_of_a_chart_leads_to_its_rows(sample, open_report):
    page = open_report(sample.out)
    page.get_by_role("link", name="Depth 3: 3 URLs").click()
    expect(addresses(page)).to_have_text([f"/docs/guide/{name}" for name in ("Install", "install", "lost.png")])
    page.go_back()
    card(page, "Response time").locator("a[href]").last.click()
    expect(addresses(page)).to_contain_text(["/slow"])
    expect(page.locator(".tally")).to_contain_text("of 131")


def test_findings_by_kind_say_where_the_link_stands_and_what_was_meant(sample, open_report):
    page = open_report(sample.out, "#/findings")
    expect(page.locator("h2")).to_have_text(["Broken links3", "Missing anchors1", "Links to redirects1"])
    finding = page.locator(".finding", has_text="Set it up")
    expect(finding.locator(".head")).to_have_text("/docs/guide/Install")
    expect(finding.locator(".message")).to_have_text("HTTP 404 Not FoundDid you mean /docs/guide/install?")
    expect(finding.locator(".places .url")).to_have_text("/docs/guide/")
    expect(finding.locator(".place > *")).to_have_text(["Set it up", "<a> /docs/guide/Install", "line 4"])


def test_findings_by_page_put_the_worst_page_first(sample, open_report):
    page = open_report(sample.out, "#/findings")
    page.get_by_role("button", name="By page to edit").click()
    expect(page.locator("h2 .url")).to_have_text(["/docs/guide/", "/docs/", "/"])
    expect(page.locator(".group").first.locator(".line")).to_have_text(["line 3", "line 4", "line 5"])
    page.get_by_label("Kind").select_option("redirect")
    expect(page.locator("h2 .url")).to_have_text(["/"])


def test_findings_are_searched_by_link_text(sample, open_report):
    page = open_report(sample.out, "#/findings")
    page.get_by_role("searchbox").fill("SET IT up")
    expect(page.locator(".finding .head")).to_have_text(["/docs/guide/Install"])


def test_the_table_is_searched_by_url_and_title(sample, open_report):
    page = open_report(sample.out, "#/urls")
    for query, found in [
        ("/shop item-119", ["/shop/item-119"]),
        ("GETTING", ["/docs/guide/install"]),
        ("(.*", []),
    ]:
        page.get_by_role("searchbox").fill(query)
        expect(addresses(page)).to_have_text(found)
    expect(page.get_by_text("No URL matches")).to_be_visible()


def test_the_table_is_sorted_and_filtered(sample, open_report):
    page = open_report(sample.out, "#/urls")
    page.get_by_role("button", name="Links in").click()
    expect(addresses(page).first).to_have_text("/shop/")
    page.get_by_label("Status").select_option("failed")
    page.get_by_role("button", name="URL").click()
    failed = ["/docs/guide/Install", "/docs/guide/lost.png", "/gone"]
    expect(addresses(page)).to_have_text(failed)
    page.get_by_role("button", name="URL").click()
    expect(addresses(page)).to_have_text(failed[::-1])
    expect(page.get_by_role("columnheader", name="URL")).to_have_attribute("aria-sort", "descending")


def test_the_table_draws_only_the_rows_in_sight(sample, open_report):
    page = open_report(sample.out, "#/urls")
    page.get_by_role("grid").hover()
    page.mouse.wheel(0, 100_000)
    expect(addresses(page).last).to_have_text("/slow")
    assert addresses(page).count() < 30


def test_a_url_shows_its_click_path_through_a_redirect(sample, open_report):
    page = open_report(sample.out, "#/urls?q=news")
    page.locator(".grid-row").click()
    expect(page.locator(".path .url")).to_have_text(["/", "/old", "/new"])
    expect(card(page, "Shortest click path")).to_contain_text("1 click from the start")
    expect(page.get_by_role("link", name="Open ↗")).to_have_attribute("href", f"{sample.url}/new")


def test_the_links_of_a_url_are_those_of_the_graph(sample, open_report):
    page = open_report(sample.out)
    for path in ("/", "/docs/", "/docs/guide/", "/gone", "/old", "/shop/"):
        go(page, detail(sample.url + path))
        for heading, field in (("Linked from", "refered_by"), ("Links to", "refers_to")):
            section = card(page, re.compile(f"^{heading}$"))
            while (more := section.get_by_role("button")).count():
                more.click()
            shown = sorted(sample.url + text for text in section.locator(".url").all_inner_texts())
            assert shown == sample.resources[sample.url + path][field]


def test_the_structure_is_explored_by_folder_with_faults_marked(sample, open_report):
    page = open_report(sample.out, "#/structure")
    entries = page.locator(".entries a")
    expect(entries.locator(".name")).to_have_text(["docs/", "gone", "(index)", "shop/", "new", "old", "slow"])
    expect(entries.first.locator(".pill")).to_have_text(["2 failed", "2 to edit"])
    expect(page.locator(".slice.bad")).not_to_have_count(0)
    entries.first.click()
    expect(page.locator(".tally")).to_have_text("5 URLs, 2 failed, 2 to edit")
    label = page.locator(".sunburst text", has_text="guide/").bounding_box()
    page.mouse.click(label["x"] + label["width"] / 2, label["y"] + label["height"] / 2)
    expect(page.locator(".crumbs a")).to_have_text([f"{sample.url}/", "docs/", "guide/"])
    expect(page.locator(".slice.bad")).to_have_count(2)
    page.locator(".hub circle").click()
    expect(page.locator(".crumbs [aria-current]")).to_have_text("docs/")
