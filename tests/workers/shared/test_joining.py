"""Who may lead, who may join, and the workers that `workers=N` starts."""

import signal
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

import crawlkit
from crawlkit.errors import OptionError
from tests.support import runs
from tests.support.redis_server import free_port
from tests.workers.shared.team import Gate, count_of, star


@pytest.mark.slow
def test_those_who_do_not_fit_the_crawl_are_refused(serve, team, tmp_path):
    site = serve(star(3))
    gate = Gate(site, "lead", after=2)
    lead = team.lead(site, auth="user:password", read_only=True)
    gate.wait_until_shut()

    rival, stranger = team.start(url=site.url, out=tmp_path / "rival"), team.start()
    rival, stranger = runs.finish(rival), runs.finish(stranger)
    assert (rival.code, stranger.code) == (2, 2)
    assert "'test' has a lead already" in rival.output
    assert not (tmp_path / "rival").exists()
    assert "auth: the crawl needs it" in stranger.output

    team.redis.client.set("crawlkit:old:lead", 'token {"version": "0.1"}')
    newer = runs.finish(team.start(auth="user:password", crawl_id="old"))
    assert newer.code == 2
    assert "led by crawlkit 0.1" in newer.output

    gate.open.set()
    assert len(runs.finish(lead, team.out).resources) == 4


def test_a_worker_joins_late_and_an_interrupt_sends_it_home(serve, team, tmp_path):
    site = serve(star(5000, wait=0.05))
    lead = team.lead(site)
    runs.wait_until(lambda: site.page_hits)
    (folder := tmp_path / "empty").mkdir()
    worker = runs.start([*runs.CRAWLKIT, "crawl", "--redis-url", team.redis.url, "--crawl-id", "test"], cwd=folder)
    try:
        assert worker.stdout.readline() == f"joined the crawl of {site.url}/\n"
        assert worker.stdout.readline().startswith(f'fetched=1 source="{site.url}/p')
        lead.send_signal(signal.SIGINT)
        assert runs.finish(lead, team.out).summary["interrupted"]
        assert runs.finish(worker).code == 0
    finally:
        worker.kill()
    assert list(folder.iterdir()) == []
    assert team.redis.client.keys() == []


@pytest.mark.slow
@pytest.mark.skipif(not Path("/proc/self/cmdline").exists(), reason="it reads /proc")
def test_local_workers_run_from_an_egg_and_die_with_the_lead(serve, team, tmp_path):
    egg = tmp_path / "project.egg"
    with ZipFile(egg, "w") as archive:
        for package in ("crawlkit", "settings_profiles"):
            for path in (runs.ROOT / package).rglob("*.*"):
                if path.suffix != ".pyc":
                    archive.write(path, path.relative_to(runs.ROOT))
    site = serve(star(5000, wait=0.05))
    program = f"import sys; sys.path.insert(0, {str(egg)!r}); from crawlkit.cli import main; main()"
    flags = ["--redis-url", team.redis.url, "--crawl-id", "test", "--workers", "3", "--auth", "user:secret"]
    flags.append("--read-only")
    lead = runs.start([sys.executable, "-c", program, "crawl", site.url, *flags], cwd=tmp_path)
    try:
        runs.wait_until(lambda: site.page_hits)
        runs.wait_until(lambda: team.joined() == 2)
        children = Path(f"/proc/{lead.pid}/task/{lead.pid}/children").read_text().split()
        for child in children:
            assert b"secret" not in Path(f"/proc/{child}/cmdline").read_bytes()
    finally:
        lead.kill()
    runs.finish(lead, timeout=10)  # the workers share its output, which ends only when they have
    assert all(hit.headers["Authorization"] for hit in site.hits)


def test_workers_need_no_crawl_id(serve, redis, crawl):
    run = crawl(serve(star(20)), redis_url=redis.url, workers=2)
    assert (run.code, len(run.resources)) == (0, 21)
    assert redis.client.keys() == []


def test_a_lead_that_cannot_start_leaves_no_key(serve, team, quick_crawl, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OptionError, match="out: "):
        quick_crawl(serve({}), out=tmp_path / "file", **team.options)
    assert team.redis.client.keys() == []


def test_python_is_told_how_to_join(team):
    with pytest.raises(OptionError, match="to join one as a worker, run `crawlkit crawl"):
        crawlkit.crawl(**team.options)


@pytest.mark.parametrize("leads", [True, False])
def test_an_unreachable_redis_gives_one_line(serve, redis, crawl, leads):
    site, port = serve({}), free_port()
    run = crawl(site if leads else None, redis_url=f"redis://:secret@127.0.0.1:{port}/0", crawl_id="test", quiet=True)
    assert run.code == 3
    [line] = run.output.splitlines()
    assert line.startswith(f"crawlkit: error: cannot reach Redis at redis://127.0.0.1:{port}/0: ")
    assert "secret" not in line
    assert not run.out.exists()
    assert site.hits == []


def test_an_unknown_parameter_in_the_url_is_bad_usage(serve, redis, quick_crawl):
    with pytest.raises(OptionError, match="redis_url: it has a parameter"):
        quick_crawl(serve({}), redis_url=redis.url + "?colour=red", crawl_id="test")


def test_without_the_redis_package_one_line_says_what_to_install(serve, quick_crawl, monkeypatch):
    monkeypatch.setitem(sys.modules, "redis", None)
    with pytest.raises(OptionError, match="pip install 'redis"):
        quick_crawl(serve({}), redis_url=f"redis://127.0.0.1:{free_port()}", crawl_id="test")


@pytest.mark.slow
def test_an_acl_user_with_the_documented_rights_shares_a_crawl(serve, team, quick_crawl):
    rights = "~crawlkit:* ~autoclaim:crawlkit:* &crawlkit:* +@read +@write +@pubsub +@transaction +@connection"
    team.redis.client.execute_command(f"ACL SETUSER crawler on >password {rights} +@scripting +pubsub|numsub")
    team.options["redis_url"] = team.redis.url.replace("//", "//crawler:password@")
    site = serve(star(8) | team.once_joined())
    [worker] = team.workers("a")
    assert len(quick_crawl(site, **team.options).resources) == 9
    assert count_of("fetched", worker) >= 4
    assert team.redis.client.execute_command("ACL", "LOG") == []
