"""What holds for a crawl holds for the browser's requests."""

import socket

import pytest

from tests.downloadhandlers.browser.pages import ADD, notices, scripted, targets
from tests.support.site import Reply, redirect


class Listener:
    """A TCP and a UDP socket that nothing may reach. A `Site` would not notice a connection that sends nothing."""

    def __init__(self):
        self.tcp, self.udp = socket.create_server(("127.0.0.1", 0)), socket.socket(type=socket.SOCK_DGRAM)
        self.udp.bind(("127.0.0.1", 0))
        self.tcp.setblocking(False)
        self.udp.setblocking(False)
        self.host, self.udp_host = (f"127.0.0.1:{end.getsockname()[1]}" for end in (self.tcp, self.udp))


@pytest.fixture
def outside():
    listener = Listener()
    with listener.tcp, listener.udp:
        yield listener


def test_nothing_leaves_the_scope_breaks_robots_txt_or_writes(serve, render, outside):
    away = f"http://{outside.host}"
    script = f"""
        for (const attempt of [
            () => fetch("{away}/data"), () => fetch("/leaves"), () => fetch("/hides"), () => fetch("/private/data"),
            () => fetch("/write", {{method: "POST", body: "x"}}), () => fetch("/write", {{method: "DELETE"}}),
            () => navigator.sendBeacon("/write"), () => navigator.serviceWorker.register("/service.js"),
            () => new WebSocket("ws://{outside.host}/"), () => new EventSource("{away}/events"),
            () => new WebTransport("https://{outside.udp_host}/"),
            () => new RTCPeerConnection({{iceServers: [{{urls: "stun:{outside.udp_host}"}}], iceCandidatePoolSize: 1}}),
            () => new Worker(URL.createObjectURL(new Blob(['new WebSocket("ws://{outside.host}/")']))),
        ]) Promise.try(attempt).catch(() => {{}});
        add("/ran");
    """
    before = f"""<link rel="preconnect" href="{away}"><script src="{away}/lib.js"></script><img src="{away}/i.png">
        <iframe src="{away}/frame"></iframe><script src="/private/app.js"></script>
        <script type="speculationrules">{{"prefetch": [{{"urls": ["{away}/next", "/next"]}}]}}</script>"""
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /private/",
            "/": scripted(script, before),
            "/leaves": redirect(f"{away}/data"),
            "/hides": redirect("/private/data"),
        }
    )

    run = render(site)

    assert site.requested == ["/", "/hides", "/leaves", "/ran"]
    for reached in (outside.tcp.accept, lambda: outside.udp.recv(1)):
        with pytest.raises(BlockingIOError):
            reached()
    told = notices(run)
    assert ["check_external" in notice for notice in told if outside.host in notice] == [True]
    assert any("robots.txt" in notice for notice in told)
    assert any("POST" in notice for notice in told)


def test_credentials_and_cookies_stay_with_their_host(serve, render):
    cdn = serve(
        {
            "/lib.js": redirect("/lib-2.js"),
            "/lib-2.js": "add('/from-cdn')",
            "/open": Reply("/from-open", headers={"Access-Control-Allow-Origin": "*"}),
            "/closed": "/from-closed",
            "/landed": "/from-landed",
        },
        host="127.0.0.2",
    )
    script = f"""
        const show = (url, options) => fetch(url, options).then((answer) => answer.text()).then(add, () => {{}});
        show("/api"); show("{cdn / "open"}"); show("{cdn / "closed"}");
        show("/hop", {{headers: {{Authorization: "Bearer of-the-script"}}}});
    """
    page = scripted(script) + f'<script src="{cdn / "lib.js"}"></script>'
    site = serve(
        {"/": Reply(page, headers={"Set-Cookie": "session=1"}), "/api": "/from-api", "/hop": redirect(cdn / "landed")}
    )

    run = render(
        site, check_external=True, read_only=True, auth="me:secret", headers={"X-Key": "k"}, cookies={"given": "2"}
    )

    assert targets(run, site) == {"/from-api", "/from-cdn", "/from-open", cdn / "lib.js"}
    api = next(hit.headers for hit in site.hits if hit.target == "/api")
    assert (api["Authorization"], api["X-Key"], api["Cookie"]) == ("Basic bWU6c2VjcmV0", "k", "session=1; given=2")
    assert api["User-Agent"].startswith("crawlkit/")
    assert set(cdn.requested) == {"/closed", "/landed", "/lib-2.js", "/lib.js", "/open"}
    assert not [name for hit in cdn.hits for name in ("Authorization", "X-Key", "Cookie") if name in hit.headers]


def test_a_public_page_reaches_no_private_address_and_uses_the_proxy(serve, render):
    inside = serve({"/data": "private"})
    script = f"fetch('{inside / 'data'}'); fetch('/hop'); fetch('/api').then((answer) => answer.text()).then(add)"
    proxy = serve(
        {
            "http://site.test/": scripted(script),
            "http://site.test/hop": redirect(inside / "data"),
            "http://site.test/api": "/found",
        }
    )

    run = render("http://site.test/", env=proxy.proxy, check_external=True)

    assert {hit.target for hit in proxy.hits} == {
        f"http://site.test/{path}" for path in ("", "robots.txt", "hop", "api", "found")
    }
    assert not inside.hits
    assert any("private_hosts=true" in notice for notice in notices(run))


def test_one_lane_keeps_its_delay_and_retries_without_running_the_page_out_of_time(serve, render):
    scripts = {f"/docs-{number}.js": f"add('#{number}')" for number in range(8)}
    tags = "".join(f'<script src="{path}"></script>' for path in [*scripts, "/flaky.js"])
    pages = {"/docs/": f"<body><script>{ADD}</script>{tags}", "/flaky.js": [Reply(status=500), "add('found')"]}
    site = serve(scripts | pages)

    run = render(site / "docs/", concurrency=1, delay=0.6, timeout=5, stay_under=True)

    assert targets(run, site, "/docs/") == {"/docs/found"}
    assert site.page_hits[-1].time - site.page_hits[0].time > 0.55 * len(site.gaps) > 5
    assert max(hit.in_flight for hit in site.hits) == 1
