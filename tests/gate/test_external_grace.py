"""`external_grace`, and the failures that `external_cache` remembers."""

import json
from datetime import UTC, datetime

import pytest

import crawlkit
from crawlkit.cli import main
from tests.support.site import Reply, links


@pytest.fixture
def other(serve):
    return serve({})


@pytest.fixture
def check(serve, other, quick_crawl, tmp_path):
    site = serve({"/": links(other / "flaky")})
    cache = tmp_path / "cache"
    usual = {"check_external": True, "external_cache": cache, "external_cache_age": 0, "profile": "ci"}
    return lambda **options: quick_crawl(site, **usual | options)


def test_a_link_counts_after_n_failing_runs_in_a_row(check, other, capfd):
    first = check(external_grace=2)
    since = datetime.fromisoformat(first.summary["started_at"]).astimezone(UTC).date()
    [finding] = first.findings
    assert (first.code, finding["in_grace"]) == (0, True)
    assert finding["message"] == f"HTTP 404 Not Found; failing since {since}, in 1 run (it counts after 2)"
    main(["report", str(first.out), "--format", "github"])
    assert capfd.readouterr().out.startswith("::warning ")
    assert check(resume=True).code == 0  # the same run

    other.pages["/flaky"] = ["back", Reply(status=404)]
    other.counts.clear()
    assert [check(external_grace=2).code for _ in range(3)] == [0, 0, 1]


def test_grace_does_not_make_a_link_known_to_the_next_crawl(check):
    assert [check(external_grace=2, baseline="previous").code for _ in range(3)] == [0, 1, 0]


def test_a_link_in_scope_has_no_grace(serve, quick_crawl, tmp_path):
    options = {"check_external": True, "external_cache": tmp_path / "cache", "external_grace": 5}
    assert quick_crawl(serve({"/": links("/gone")}), profile="ci", **options).code == 1


@pytest.mark.parametrize(
    "line",
    [
        '{"url": "https://cut',
        "[]",
        '{"url": "https://a.test/"}',
        '{"url": "https://a.test/", "since": "May", "checked_at": 1, "runs": 1, "last_run": "a"}',
        '{"url": "https://a.test/", "checked_at": 1, "status": 200, "content_type": null, "location": null, '
        '"tls_verified": true, "fragments": [1]}',
    ],
)
def test_a_damaged_cache_keeps_its_whole_lines(check, tmp_path, line):
    check()
    with (tmp_path / "cache").open("a") as file:
        file.write(line)
    assert check().summary["notices"] == ["external_cache: dropped 1 damaged line"]
    assert [json.loads(line).get("runs") for line in (tmp_path / "cache").read_text().splitlines()] == [None, 2]


def test_another_file_is_refused_and_left_alone(check, other, tmp_path):
    (tmp_path / "cache").write_text("# My notes")
    with pytest.raises(crawlkit.OptionError, match="is not a cache"):
        check()
    assert ((tmp_path / "cache").read_text(), other.hits) == ("# My notes", [])


def test_options_that_could_do_nothing_say_so(check):
    with pytest.raises(crawlkit.OptionError, match="external_grace: it needs an external_cache"):
        check(external_cache="", external_grace=2)
    assert check(check_external=False).summary["notices"] == ["external_cache has no effect without check_external"]
