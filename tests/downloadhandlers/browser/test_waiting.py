"""When a page is read: once its scripts are idle, and after scrolling."""

import pytest

from tests.downloadhandlers.browser.pages import notices, scripted, targets
from tests.support.site import Reply, links

pytestmark = pytest.mark.slow

SPIN = "const spin = (ms) => { for (const end = performance.now() + ms; performance.now() < end; ); };"


def in_slices(ms, schedule):
    """A script that works for so long, changing nothing, and then adds a link. `schedule` has `step` called again."""
    return f"""{SPIN} const end = performance.now() + {ms}, channel = new MessageChannel();
        const step = () => {{ spin(5); if (performance.now() < end) {schedule}; else add("/late"); }};
        channel.port1.onmessage = step; add("/"); step();"""


@pytest.mark.slow
def test_a_page_that_is_still_at_work_is_unverified_and_its_links_are_followed(serve, render):
    pages = {
        "/loading": '<script src="/never.js"></script>' + links("/after-script"),
        "/spinning": scripted("for (;;);"),
        "/waiting": scripted("fetch('/never'); add('/later')"),
    }
    home = scripted(in_slices(10**9, "channel.port2.postMessage(0)"), links(*pages, "/waiting#soon"))
    site = serve(pages | {"/": home, "/never*": Reply(wait=600), "/later": "ok", "/after-script": "ok"})

    run = render(site, timeout=8, tags="links")

    assert {each["kind"] for each in run.findings} == {"unverified"}
    assert run.found("unverified") == [site / path for path in ["/", *pages]]
    assert {each["message"] for each in run.findings} == {"its scripts were still at work after 8 s"}
    assert (run.code, run.sitemap) == (0, [site / "after-script", site / "later"])
    assert site.counts["/loading"] == site.counts["/spinning"] == 1


def test_a_page_that_polls_or_animates_is_read_and_long_work_is_awaited(serve, render):
    pages = {
        "/polls": "(function poll() { fetch('/poll?' + Date.now()); setTimeout(poll, 150) })(); add('/late')",
        "/animates": "(function draw(now) { document.title = now; requestAnimationFrame(draw) })(); add('/late')",
        "/slow": "fetch('/data').then((answer) => answer.text()).then(add)",
        "/sleeps": "setTimeout(() => add('/late'), 4000)",
        "/messages": in_slices(4000, "channel.port2.postMessage(0)"),
        "/timers": in_slices(4000, "setTimeout(step)"),
        "/worker": "add('/'); new Worker('/worker.js').onmessage = (event) => add(event.data)",
    }
    files = {"/poll?*": "", "/data": Reply("/late", wait=3.5), "/worker.js": SPIN + "spin(4000); postMessage('/late')"}
    site = serve({path: scripted(script) for path, script in pages.items()} | files | {"/": links(*pages), "/late": ""})

    run = render(site, timeout=120)

    assert [path for path in pages if "/late" not in targets(run, site, path)] == []
    assert run.findings == []


def test_a_page_is_scrolled_to_its_end_within_a_limit(serve, render):
    parts = """
        const gap = (to) => to.appendChild(document.createElement("div")).style.height = "6000px";
        const onSight = (action, to = document.body) => {
            gap(to);
            const observer = new IntersectionObserver(([seen]) => {
                if (seen.isIntersecting) { observer.disconnect(); action(); }
            });
            observer.observe(to.appendChild(document.createElement("hr")));
        };
        const feed = (left) => onSight(() => { add("/item/" + left); if (left > 1) feed(left - 1); });"""
    pages = {
        "/middle": "onSight(() => add('/item/1')); gap(document.body)",
        "/pane": "pane.style = 'height: 900px; overflow: auto'; onSight(() => add('/item/1'), pane)",
        "/recycled": "add('/item/1', pane); onSight(() => { pane.remove(); history.replaceState(0, '', '/part-2') })",
        "/feed": "feed(3)",
        "/endless": "feed(999)",
    }
    served = {path: scripted(parts + script, "<div id=pane></div>") for path, script in pages.items()}
    site = serve(served | {"/": links(*pages), "/item/*": ""})

    run = render(site, timeout=120, detect_traps=False)

    assert [len(targets(run, site, path)) for path in pages] == [1, 1, 1, 3, 10]
    assert [notice for notice in notices(run) if "scrolled" in notice] == [
        f"render: {site / 'endless'} keeps growing as it is scrolled; its end was not read"
    ]
    assert run.findings == [] and site / "recycled" in run.sitemap
