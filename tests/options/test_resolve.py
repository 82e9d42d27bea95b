import json
import subprocess
import sys
from dataclasses import FrozenInstanceError
from datetime import date
from pathlib import Path

import pytest
from scrapy.settings import Settings

from crawlkit.options import Options, resolve

URL = {"url": "https://example.com/"}
REDIS = "redis://localhost:6379/0"


def stored(**arguments):
    return json.loads(json.dumps(resolve(URL | arguments).stored()))


def test_argument_beats_setting_beats_profile_beats_default():
    settings = Settings({"CRAWLKIT_PROFILE": "fast", "CRAWLKIT_CONCURRENCY": "3", "CRAWLKIT_RETRIES": 5})
    options = resolve(URL | {"retries": "7", "_job": "abc"}, settings)
    assert (options.retries, options.concurrency, options.tags, options.timeout) == (7, 3, ("links",), 30)
    assert options.given == {"url", "profile", "retries", "concurrency", "tags", "skip_checks"}


def test_options_are_frozen():
    with pytest.raises(FrozenInstanceError):
        resolve(URL).delay = 1


def test_unknown_names_get_the_nearest(refusal):
    assert refusal(resolve, {"max_dept": 1}) == "unknown option 'max_dept'; did you mean 'max_depth'?"
    assert "did you mean 'CRAWLKIT_DELAY'" in refusal(resolve, URL, {"CRAWLKIT_DELEY": 1})
    assert refusal(resolve, URL, {"CRAWLKIT_DELAY": "x"}).startswith("CRAWLKIT_DELAY: 'x'")


def test_folder_implies_a_url_and_no_robots():
    options = resolve({"folder": "."})
    assert (options.url, options.robots) == (("http://localhost/",), False)
    assert resolve({"folder": ".", "robots": True}).robots


@pytest.mark.parametrize("agent", ["MyBot/2.0 (+https://a.test/)", "Mozilla/5.0 (compatible; MyBot/2.0)"])
def test_robots_agent_follows_the_user_agent(agent):
    options = resolve(URL | {"user_agent": agent})
    assert options.robots_agent == "MyBot"
    assert "robots_agent" not in options.given


@pytest.mark.parametrize(
    ("arguments", "start"),
    [
        ({}, "url: a start URL is required"),
        ({"url": " "}, "url: a start URL is required"),
        ({"folder": "gone"}, "folder: 'gone' does not exist"),
        ({"urls_file": "."}, "urls_file: '.' is not a file"),
        (URL | {"ca_file": "gone.pem"}, "ca_file: "),
        (URL | {"baseline": "gone"}, "baseline: "),
        (URL | {"render": True, "browser": "gone/chromium"}, "browser: "),
        (URL | {"redis_url": REDIS}, "crawl_id: "),
        (URL | {"crawl_id": "a"}, "redis_url: "),
    ],
)
def test_options_that_do_not_go_together(arguments, start, refusal):
    assert refusal(resolve, arguments).startswith(start)


def test_shared_crawls():
    assert resolve({"redis_url": REDIS, "crawl_id": "a"}).url == ()
    assert len({resolve(URL | {"redis_url": REDIS, "workers": 2}).crawl_id for _ in range(2)}) == 2


@pytest.mark.parametrize(
    ("arguments", "job", "folder"),
    [
        (URL, None, "crawls/example.com"),
        ({"url": "localhost:8000"}, "j", "crawls/localhost_8000"),
        ({"url": "[::1]:81"}, None, "crawls/__1_81"),
        (URL | {"out": "{x}/{job}"}, "../a", "{x}/_a"),
    ],
)
def test_out_folder(arguments, job, folder):
    assert resolve(arguments).out_folder(job, None) == Path(folder)


def test_out_folder_has_the_date():
    name = resolve(URL | {"out": "{date}"}).out_folder(None, None).name
    assert abs((date.today() - date.fromisoformat(name)).days) <= 1


def test_secrets_come_from_the_environment(monkeypatch, refusal):
    monkeypatch.setenv("KEY", "me:hunter2")
    options = resolve(URL | {"auth": "env:KEY", "headers": {"X-Key": "env:KEY"}, "cookies": "k=env:KEY"})
    assert options.auth == options.headers["X-Key"] == options.cookies["k"] == "me:hunter2"
    monkeypatch.delenv("KEY")
    assert "'KEY' is not set" in refusal(resolve, URL | {"auth": "env:KEY"})


def test_a_login_in_the_url_becomes_auth():
    options = resolve({"url": "me:p%40ss@example.com"})
    assert (options.url, options.auth) == (("https://example.com/",), "me:p@ss")
    assert resolve({"url": "https://me:a@example.com", "auth": "you:b"}).auth == "you:b"


def test_secrets_are_neither_shown_nor_stored():
    options = resolve(
        {
            "url": "https://me:hunter2@example.com",
            "headers": "X-Key: hunter2",
            "cookies": "k=hunter2",
            "redis_url": "redis://:hunter2@localhost/0?password=hunter2",
            "crawl_id": "a",
        }
    )
    assert "hunter2" not in repr(options) + str(options) + json.dumps(options.stored())


@pytest.mark.parametrize(
    "arguments",
    [
        {"url": "https://me:hunter2@example.com:port/"},
        {"url": "https://me:hunter2/x@example.com/"},
        {"url": "https://me:hunter2 x@example.com/"},
        {"url": "ftp://me:hunter2@example.com/"},
        {"url": "https://me:hunter2@example.com/ https://other.org/"},
        {"auth": "hunter2"},
        {"headers": "Bearer hunter2"},
        {"headers": "Bearer hunter2: x"},
        {"headers": '{"X-Key": "hunter2'},
        {"headers": {"X-Key": "hunter2\r\nX-Other: 1"}},
        {"cookies": {"k": "hunter2;"}},
        {"redis_url": "http://:hunter2@localhost"},
    ],
)
def test_errors_quote_no_secret(arguments, refusal):
    message = refusal(resolve, URL | arguments)
    assert message.startswith(next(iter(arguments)))
    assert "hunter2" not in message


def test_resume_keeps_what_was_stored_and_lets_the_pace_change():
    before = stored(max_depth=2, delay=1, retries=5, max_seconds=9, quiet=True, out="moved")
    options = resolve({"resume": True, "delay": 3, "max_depth": "2"}, stored=before)
    assert (options.url, options.max_depth, options.delay, options.retries) == ((URL["url"],), 2, 3, 5)
    assert (options.max_seconds, options.quiet, options.out) == (0, False, None)
    assert options.given == {"url", "resume", "delay", "max_depth", "retries"}


@pytest.mark.parametrize(
    "change", [{"url": "other.org"}, {"max_depth": 3}, {"filters": "ext skip pdf"}, {"link_filters": bool}]
)
def test_resume_refuses_what_would_change_the_result(change, refusal):
    message = refusal(resolve, {"resume": True} | change, stored=stored())
    assert message.startswith(next(iter(change)))
    assert "cannot change on resume" in message


@pytest.mark.parametrize(
    "given",
    [
        {"auth": "me:a"},
        {"headers": "X-Key: a"},
        {"cookies": "k=a"},
        {"link_filters": ["my.keep", bool]},
        {"redis_url": "redis://:a@localhost", "crawl_id": "a"},
    ],
)
def test_resume_needs_what_was_not_stored(given, refusal):
    name, before = next(iter(given)), stored(**given)
    assert refusal(resolve, {"resume": True}, stored=before).startswith(f"{name}: ")
    resumed = resolve({"resume": True} | given, stored=before)
    assert getattr(resumed, name) == getattr(resolve(URL | given), name)


def test_resume_needs_no_file_of_the_first_start():
    Path("urls.txt").write_text("example.com")
    Path("mine.toml").write_text("max_depth = 4")
    arguments = {"urls_file": "urls.txt", "profile": "mine.toml"}
    before = stored(**arguments)
    assert before["urls_file"] == str(Path("urls.txt").resolve())
    for name in arguments.values():
        Path(name).unlink()
    assert resolve(arguments | {"resume": True}).resume
    assert resolve(arguments | {"resume": True}, stored=before).max_depth == 4


def test_stored_options_come_back_the_same():
    options = resolve(URL | {"profile": "audit", "baseline": "previous", "extract": "title=h1"})
    assert Options.from_stored(json.loads(json.dumps(options.stored()))) == options


def test_stored_options_of_another_version():
    options = Options.from_stored({"folder": "/gone", "delay": 2, "new_option": 1, "logs": ["new_log"]})
    assert (options.folder, options.delay, options.logs) == ("/gone", 2, ())


def test_resolving_loads_no_heavy_library():
    code = "import sys, crawlkit.options as o; o.resolve({'url': 'a.test'}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"scrapy", "lxml", "parsel", "turbohtml", "sqlite3", "asyncio", "crawlkit.checks"} & set(loaded.split())
