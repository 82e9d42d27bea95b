"""`fail_on`, `ignore` and `baseline`: what sets the exit code."""

import pytest

from tests.support.site import Reply, links


def new(run):
    return [finding["url"] for finding in run.findings if finding["is_new"]]


@pytest.mark.parametrize(
    ("fail_on", "code"),
    [(None, 0), ("broken", 1), ("all", 1), ("bad_url,trap", 0), ("unverified", 1), ("unverified:internal", 0)],
)
def test_fail_on(serve, quick_crawl, fail_on, code):
    other = serve({"/": Reply(status=403)})
    run = quick_crawl(serve({"/": links("/gone", other.url)}), check_external=True, fail_on=fail_on)
    assert run.code == run.summary["exit_code"] == code
    assert run.summary["finding_counts"] == {"broken": 1, "unverified": 1}


def test_ignore_leaves_findings_out(serve, quick_crawl):
    site = serve({"/": links("/old/1", "/old/22", "#L10", "#intro")})
    run = quick_crawl(site, ignore=[r"/old/\d{1,2}$", r"#L\d+$"], fail_on="broken")
    assert (run.code, [finding["url"] for finding in run.findings]) == (0, [site / "#intro"])
    assert run.summary["finding_counts"] == {"missing_anchor": 1}


def test_only_what_is_new_fails(serve, crawl, quick_crawl, tmp_path):
    site = serve({"/": links("/gone", "/a"), "/a": "a"})
    base = quick_crawl(site, out=tmp_path / "base").out
    stored = {path.name: path.read_bytes() for path in base.iterdir()}
    site.pages["/"] = '\n\n<a href="/a">A</a><a href="gone">Moved and renamed</a>' + links("/gone")
    run = quick_crawl(site, baseline=base, fail_on="broken")
    assert (run.code, run.found("broken"), new(run)) == (0, [site / "gone"], [])
    site.pages["/a"] = links("/also-gone")
    run = crawl(site, baseline=base, fail_on="broken")
    assert (run.code, new(run)) == (1, [site / "also-gone"])
    assert {path.name: path.read_bytes() for path in base.iterdir()} == stored


def test_another_referrer_or_kind_makes_a_finding_new(serve, quick_crawl):
    site = serve({"/": links("/gone", "/a", "/shut"), "/a": "a", "/shut": Reply(status=403)})
    quick_crawl(site)
    site.pages |= {"/a": links("/gone"), "/shut": Reply(status=410)}
    assert new(quick_crawl(site, baseline="previous")) == [site / "gone", site / "shut"]


def test_fewer_referrers_do_not(serve, quick_crawl):
    site = serve({"/": links("/gone", "/a"), "/a": links("/gone")})
    quick_crawl(site)
    site.pages["/a"] = "mended"
    assert quick_crawl(site, baseline="previous", fail_on="all").code == 0


def test_referrers_past_the_first_thousand_count(serve, quick_crawl):
    site = serve({"/": links(*["/gone"] * 1100, "/y", "/z"), "/y": links("/gone"), "/z": "z"})
    quick_crawl(site)
    assert new(quick_crawl(site, baseline="previous")) == []
    site.pages["/z"] = links("/gone")
    assert new(quick_crawl(site, baseline="previous")) == [site / "gone"]


def test_previous_is_the_last_crawl_whatever_it_found(serve, quick_crawl):
    site = serve({"/": links("/gone")})
    first = quick_crawl(site, baseline="previous", fail_on="broken")
    assert first.code == 1
    assert any("baseline" in notice for notice in first.summary["notices"])
    assert quick_crawl(site, baseline="previous", fail_on="broken").code == 0


def test_staging_is_compared_with_production_by_path(serve, quick_crawl, tmp_path):
    other = serve({})
    home = links("/gone?page=2", "#nowhere", "http://[oops/", other / "dead")
    production, staging = serve({"/": home}), serve({"/": home + links("/dead")})
    base = quick_crawl(production, out=tmp_path / "base", check_external=True).out
    run = quick_crawl(staging, baseline=base, check_external=True)
    assert len(run.findings) == 5
    assert new(run) == [staging / "dead"]


def test_a_baseline_that_is_no_crawl_stops_the_run_before_any_request(serve, crawl, tmp_path):
    site = serve({"/": "home"})
    (tmp_path / "empty").mkdir()
    for baseline in ("empty", "missing"):
        run = crawl(site, baseline=tmp_path / baseline)
        assert (run.code, len(run.output.splitlines()), site.hits) == (2, 1, [])
        assert baseline in run.output
