"""`data-crawlkit-ignore` and `data-proofer-ignore`."""

from tests.support.site import links, redirect


def test_an_elements_links_are_no_findings_but_still_lead_on(serve, quick_crawl):
    home = f"""<a href="/gone" data-proofer-ignore>x</a>
        <div data-crawlkit-ignore><p>{links("/shared", "/old", "#nowhere", "http://[", "/hidden")}
        <img src="/a.png"></div>
        <a href="/shared">y</a>"""
    site = serve({"/": home, "/old": redirect("/lost"), "/hidden": links("/deep")})
    run = quick_crawl(site)
    assert [(finding["url"], [place["text"] for place in finding["found_on"]]) for finding in run.findings] == [
        (site / "deep", ["/deep"]),
        (site / "shared", ["y"]),
    ]
    assert run.summary["ignored_counts"] == {"bad_url": 1, "broken": 3, "missing_anchor": 1, "redirect": 1}


def test_a_start_url_is_not_exempted_by_a_link_to_it(serve, quick_crawl):
    site = serve({"/": '<a href="/gone" data-proofer-ignore>x</a>'})
    assert quick_crawl([site.url, site / "gone"]).found("broken") == [site / "gone"]
