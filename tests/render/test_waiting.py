from tests.render.pages import notices, scripted, targets
from tests.support.site import Reply, links


def test_a_page_that_never_loads_or_never_yields_times_out_and_the_crawl_goes_on(serve, render):
    site = serve(
        {
            "/": links("/loading", "/spinning", "/waiting"),
            "/loading": '<script src="/never.js"></script>',
            "/spinning": scripted("for (;;);"),
            "/waiting": scripted("fetch('/never'); add('/later')"),
            "/never*": Reply(wait=600),
            "/later": scripted("add('/last')"),
            "/last": "ok",
        }
    )

    run = render(site, timeout=8)

    assert run.found("broken") == [site / "loading", site / "spinning"]
    assert all("did not finish loading within 8 s" in error for error in run.summary["error_urls"].values())
    assert targets(run, site, "/later") == {"/last"}
    assert site.counts["/loading"] == site.counts["/spinning"] == 1
    assert any("/waiting was read while still busy" in notice for notice in notices(run))
    assert run.code == 0


def test_a_page_that_polls_animates_or_waits_for_slow_data_is_read(serve, render):
    site = serve(
        {
            "/": links("/polls", "/animates", "/slow"),
            "/polls": scripted(
                "(function poll() { fetch('/poll?' + Date.now()); setTimeout(poll, 150) })(); add('/a')"
            ),
            "/animates": scripted("setInterval(() => document.title = Date.now(), 100); add('/b')"),
            "/slow": scripted("fetch('/data').then((answer) => answer.text()).then(add)"),
            "/poll?*": "nothing new",
            "/data": Reply("/c", wait=3.5),
        }
    )

    run = render(site)

    assert [targets(run, site, path) for path in ("/polls", "/animates", "/slow")] == [{"/a"}, {"/b"}, {"/c"}]
    assert not any("still busy" in notice for notice in notices(run))
