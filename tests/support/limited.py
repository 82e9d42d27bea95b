"""A real nginx that limits the rate or the connections of a small, sound site."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

from tests.support import missing, runs

# Directives, and the seconds that a page takes at the least. `limit_conn` only shows where answers take a while.
LIMITS = {
    "rate": ("limit_req zone=requests;", 0.1),
    "rate with a burst": ("limit_req zone=requests burst=20 nodelay;", 0.1),
    "rate with a queue": ("limit_req zone=requests burst=5;", 0.1),
    "connections": ("limit_conn connections 2; echo_sleep 0.1; echo_location /plain$uri;", 0.05),
}
CONF = """
load_module /usr/lib/nginx/modules/ngx_http_echo_module.so;
{user} daemon off; master_process off; pid pid; error_log stderr crit; events {{}}
http {{
  default_type text/html; log_format status $status; access_log statuses status;
  limit_req_zone $server_port zone=requests:1m rate=10r/s; limit_conn_zone $server_port zone=connections:1m;
  server {{
    listen 127.0.0.1:{port}; root www;
    location / {{ {directives} }}
    location /plain/ {{ internal; alias www/; }}
  }}
}}
"""


@contextmanager
def limited_nginx(folder, limit, pages):
    """Afterwards, `statuses` holds those of all its answers."""
    if not shutil.which("nginx"):
        missing("nginx is not installed: apt install nginx-light")
    (folder / "www").mkdir(parents=True)
    (folder / "www/robots.txt").write_text("")
    for number in range(pages):
        children = range(number * 10 + 1, min(number * 10 + 11, pages))
        body = f"<title>Page {number}</title>" + "".join(f'<a href="/{child}">more</a>' for child in children)
        (folder / "www" / str(number)).write_text(body)
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    user = "user root;" if os.geteuid() == 0 else ""
    (folder / "nginx.conf").write_text(CONF.format(user=user, port=port, directives=LIMITS[limit][0]))
    server = SimpleNamespace(url=f"http://127.0.0.1:{port}/0")
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf"]) as process:
        try:
            runs.wait_until((folder / "pid").exists)
            yield server
        finally:
            process.terminate()
    server.statuses = list(map(int, (folder / "statuses").read_text().split()))
