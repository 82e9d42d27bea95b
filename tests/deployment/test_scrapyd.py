"""The egg on a real scrapyd, whose environment has crawlkit's dependencies but not crawlkit."""

import json
import re
import socket
import sys
import threading
from importlib.util import find_spec
from io import BytesIO
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener
from zipfile import ZipFile

import pytest

from tests.deployment.places import ISOLATED, bare_python, commit_a_copy, git, shipped_files, succeed
from tests.support import missing, runs
from tests.support.site import Reply, links

pytestmark = pytest.mark.slow

CONFIG = (
    "[scrapyd]\nbind_address = 127.0.0.1\nhttp_port = {port}\npoll_interval = 0.1\nmax_proc = 4\njobs_to_keep = 99\n"
)
PASSWORD = "open-sesame"


class Scrapyd:
    def __init__(self, folder, python):
        self.folder, self.url = folder, f"http://127.0.0.1:{(port := free_port())}/"
        folder.mkdir()
        (folder / "scrapyd.conf").write_text(CONFIG.format(port=port))
        self.log = folder / "scrapyd.log"
        with self.log.open("w") as log:
            env = ISOLATED | {"SITE_LOGIN": f"me:{PASSWORD}", "PYTHONUNBUFFERED": "1"}
            self.process = runs.start([python, "-m", "scrapyd"], env, folder, stdout=log)

    def wait_until_up(self):
        runs.wait_until(lambda: "Scrapyd 1" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()

    def ask(self, path, form=None):
        return self.fetch(path, form).decode()

    def fetch(self, path, form=None):
        data = urlencode({"project": "crawlkit", **form}).encode() if form else None
        with build_opener(ProxyHandler({})).open(self.url + path, data, timeout=120) as answer:
            return answer.read()

    def schedule(self, **options):
        answer = json.loads(self.ask("schedule.json", {"spider": "site", **options}))
        assert answer["status"] == "ok", answer
        return answer["jobid"]

    def log_when_done(self, job):
        runs.wait_until(lambda: json.loads(self.ask(f"status.json?job={job}"))["currstate"] == "finished", 120)
        log = self.ask(f"logs/crawlkit/site/{job}.log")
        assert "Traceback" not in log
        return log

    def out(self, site, suffix=""):
        (folder,) = self.folder.glob(f"crawls/127.0.0.1?{site.server_port}{suffix}")
        return runs.Run(folder, code=None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        return placeholder.getsockname()[1]


@pytest.fixture(scope="module")
def scrapyd(tmp_path_factory):
    """With the project deployed from a fresh clone, in which only the port has been changed."""
    if not (find_spec("scrapyd") and find_spec("scrapyd_client")):
        missing("scrapyd is not installed: pip install '.[scrapyd]'")
    root = tmp_path_factory.mktemp("scrapyd")
    server = Scrapyd(root / "server", bare_python(root / "environment"))
    try:
        clone = server.clone = commit_a_copy(root / "clone")
        config = clone / "scrapy.cfg"
        config.write_text(config.read_text().replace("http://localhost:6800/", server.url))
        assert server.url in config.read_text()
        git("commit", "-am", "Deploy to the test's server", cwd=clone)
        server.wait_until_up()
        server.deployed = json.loads(succeed(sys.executable, "-m", "scrapyd_client.deploy", cwd=clone))
        yield server
    finally:
        server.process.terminate()
        try:
            server.process.wait(30)
        finally:
            server.process.kill()


def test_deploying_ships_every_file_and_leaves_the_clone_clean(scrapyd):
    assert (scrapyd.deployed["status"], scrapyd.deployed["spiders"]) == ("ok", 1)
    (egg,) = scrapyd.folder.glob("eggs/crawlkit/*.egg")
    with ZipFile(egg) as archive:
        assert shipped_files(scrapyd.clone) <= set(archive.namelist())
    assert git("status", "--porcelain", cwd=scrapyd.clone) == ""


def test_two_jobs_crawl_one_host_at_once_into_folders_of_their_own(scrapyd, serve):
    both_running = threading.Barrier(2, timeout=90)

    def home(_):
        both_running.wait()
        return links("/a", "/gone") + '<img src="/logo.png">'

    site = serve({"/": home, "/a": links("/"), "/logo.png": "png"})

    plain = scrapyd.schedule(url=site.url, timeout=90)
    runs.wait_until(lambda: site.counts["/"])
    fast = scrapyd.schedule(url=site.url, profile="fast", auth="env:SITE_LOGIN", read_only="true")
    logs = [scrapyd.log_when_done(job) for job in (plain, fast)]

    graph = {"/": ["/a", "/gone"], "/a": ["/"], "/gone": []}
    with_images = graph | {"/": ["/a", "/gone", "/logo.png"], "/logo.png": []}
    for run, expected in ((scrapyd.out(site), with_images), (scrapyd.out(site, f"-{fast}"), graph)):
        found = {url: resource["refers_to"] for url, resource in run.resources.items()}
        assert found == {site / path: [site / target for target in targets] for path, targets in expected.items()}
        assert (run.summary["exit_code"], run.found("broken")) == (0, [site / "gone"])
        assert (run.out / "report.html").stat().st_size > 10_000
    with ZipFile(BytesIO(scrapyd.fetch(f"logs/crawlkit/site/{plain}.zip"))) as archive:
        assert {"crawl.db", "report.html", "sitemap.xml"} <= set(archive.namelist())
        assert archive.read("graph.json") == (scrapyd.out(site).out / "graph.json").read_bytes()
    for log in logs:
        assert re.search(r"^\d+ URLs in .* from http://", log, re.MULTILINE)
        assert "\x1b" not in log
    assert sum("Authorization" in hit.headers for hit in site.page_hits) == len(graph)
    files = [path for path in scrapyd.folder.rglob("*") if path.is_file()]
    assert not [path for path in files if PASSWORD.encode() in path.read_bytes()]


def test_a_job_starts_its_pool_from_the_egg(scrapyd, serve):
    site = serve({"/": links("/a"), "/a": ""})
    log = scrapyd.log_when_done(scrapyd.schedule(url=site.url, workers=2, setting="LOG_LEVEL=INFO"))
    assert "'crawlkit/pool/pages': 1," in log
    assert scrapyd.out(site).sitemap == [site / "", site / "a"]


def test_a_cancelled_job_writes_its_outputs_and_resumes(scrapyd, serve):
    site = serve({"/": links("/a"), "/a": links("/slow"), "/slow": [Reply(wait=600), links("/end")], "/end": "End"})
    job = scrapyd.schedule(url=site.url, timeout=600)
    runs.wait_until(lambda: site.counts["/slow"])

    assert json.loads(scrapyd.ask("cancel.json", {"job": job}))["prevstate"] == "running"
    scrapyd.log_when_done(job)

    stopped = scrapyd.out(site)
    assert [stopped.summary[name] for name in ("interrupted", "pending", "exit_code")] == [True, 1, 3]
    assert list(stopped.resources) == [site / "", site / "a"]
    assert (stopped.out / "report.html").exists()

    scrapyd.log_when_done(scrapyd.schedule(url=site.url, resume="true"))

    resumed = scrapyd.out(site)
    assert [resumed.summary[name] for name in ("interrupted", "pending", "exit_code")] == [False, 0, 0]
    assert list(resumed.resources) == [site / path for path in ("", "a", "end", "slow")]
    assert site.requested == ["/", "/a", "/end", "/slow", "/slow"]


def test_a_bad_option_is_named_in_the_log_of_its_job(scrapyd, serve):
    site = serve({})
    log = scrapyd.log_when_done(scrapyd.schedule(url=site.url, max_dept=2))
    assert re.search(r"^crawlkit: error: .*max_dept\b.*max_depth", log, re.MULTILINE)
    assert not site.hits
