"""Crawls of a real nginx: over HTTP/2 alone, with a client certificate, and through a real SOCKS proxy."""

import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest

from tests.support import need
from tests.support.applications.application import prose
from tests.support.certificates import make_certificate
from tests.support.redis_server import free_port
from tests.support.site import links

CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log error.log;
events {{}}
http {{
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    log_format hit '$server_port $connection $server_protocol $remote_addr $ssl_client_verify $request_uri $status';
    access_log access.log hit;
    root www; types {{ image/png png; }} default_type text/html; gzip on; gzip_min_length 1;
    ssl_certificate {server[0]}; ssl_certificate_key {server[1]}; ssl_client_certificate {client[0]};
    server {{
        listen 127.0.0.1:{http2} ssl http2;
        keepalive_requests 25;
        ssl_verify_client optional;
        if ($server_protocol != HTTP/2.0) {{ return 505; }}
    }}
    server {{ listen 127.0.0.1:{members} ssl http2; ssl_verify_client on; }}
}}
"""
PAGES = [f"/p{number}" for number in range(40)]


@contextmanager
def running(command, port):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(1500):
                with socket.socket() as probe:
                    if process.poll() is not None or probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.02)
            assert process.poll() is None
            yield
        finally:
            process.kill()


@pytest.fixture
def nginx(tmp_path):
    program, folder = need("nginx", "apt install nginx-light"), tmp_path / "nginx"
    site = SimpleNamespace(http2=free_port(), members=free_port())
    site.server, site.client = make_certificate(folder, ["127.0.0.1", "live.test"]), make_certificate(folder, ["me"])
    site.www = folder / "www"
    site.www.mkdir()
    (site.www / "index.html").write_text(links(*PAGES, "/big.png", "/gone", "/caf%c3%a9?sig=a%2bb"))
    (site.www / "big.png").write_bytes(bytes(2_500_000))
    for name in [*PAGES, "/café"]:
        (site.www / name[1:]).write_text(prose(name, 5) + links("/"))
    (folder / "nginx.conf").write_text(CONFIGURATION.format(**vars(site)))

    def hits():
        names = ("port", "connection", "protocol", "peer", "certificate", "target", "status")
        lines = (folder / "access.log").read_text().splitlines()
        return [SimpleNamespace(**dict(zip(names, line.split(), strict=True))) for line in lines]

    site.hits = hits
    with running([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"], site.members):
        yield site


def test_http2_only(nginx, quick_crawl):
    url = f"https://127.0.0.1:{nginx.http2}"
    run = quick_crawl(url, ca_file=nginx.server[0], retries=0)
    assert (run.found("broken"), run.found("unverified"), len(run.sitemap)) == ([url + "/gone"], [], len(PAGES) + 2)
    hits = nginx.hits()
    assert {hit.protocol for hit in hits} == {"HTTP/2.0"}
    assert len({hit.target for hit in hits}) == len(hits)  # though nginx ends a connection after 25 requests
    with closing(sqlite3.connect(run.out / "crawl.db")) as database:
        sizes = dict(database.execute("SELECT url, size FROM resources"))
    assert (sizes[url + "/big.png"], sizes[url + "/p0"]) == (2_500_000, len(prose("/p0", 5) + links("/")))

    assert quick_crawl(url, ca_file=nginx.server[0], http2=False, robots=False).code == 3
    assert (nginx.hits()[-1].protocol, nginx.hits()[-1].status) == ("HTTP/1.1", "505")


def test_client_certificate_goes_to_the_start_host_alone(nginx, quick_crawl):
    url, other = f"https://127.0.0.1:{nginx.members}", f"https://127.0.0.1:{nginx.http2}"
    (nginx.www / "p0").write_text(links(other + "/p1"))
    assert quick_crawl(url, ca_file=nginx.server[0]).code == 3
    before = len(nginx.hits())
    certificate = {"client_cert": nginx.client[0], "client_key": nginx.client[1]}
    run = quick_crawl(url, ca_file=nginx.server[0], check_external=True, read_only=True, **certificate)
    assert run.found("broken") == [url + "/gone"]
    shown = {(int(hit.port), hit.certificate) for hit in nginx.hits()[before:]}
    assert shown == {(nginx.members, "SUCCESS"), (nginx.http2, "NONE")}


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's loopback interface")
def test_socks_proxy_and_the_live_name_for_a_new_server(nginx, quick_crawl):
    port, url = free_port(), f"https://live.test:{nginx.http2}"
    program = need("microsocks", "apt install microsocks")
    options = {"ca_file": nginx.server[0], "resolve": f"live.test:{nginx.http2}:127.0.0.1", "retries": 0}
    with running([program, "-i", "127.0.0.1", "-p", str(port), "-b", "127.0.0.5", "-u", "me", "-P", "oat-9431"], port):
        refused = quick_crawl(url, proxy=f"socks5h://me:wrong@127.0.0.1:{port}", **options)
        assert (refused.code, refused.found("broken"), nginx.hits()) == (3, [], [])
        options["retries"] = 2  # the proxy may cut an answer off when nginx ends a connection
        run = quick_crawl(url, proxy=f"socks5h://me:oat-9431@127.0.0.1:{port}", **options)
    assert (run.found("broken"), len(run.sitemap)) == ([url + "/gone"], len(PAGES) + 2)
    assert {hit.peer for hit in nginx.hits()} == {"127.0.0.5"}
    assert not [path for path in run.out.rglob("*") if path.is_file() and b"oat-9431" in path.read_bytes()]
