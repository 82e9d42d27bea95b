"""`--format baseline`, and the file that it writes as a `baseline`."""

from pathlib import Path

import pytest

from tests.support.site import links

ODD = ["http://[a b #c", "http://[\u2028\x1b"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def new(run):
    return [finding["url"] for finding in run.findings if finding["is_new"]]


def test_it_is_sorted_and_knows_a_finding_on_any_page_and_origin(serve, quick_crawl, export, sarif):
    footer = links("/z", "/imprint", "/#é f", *ODD)
    site = serve({"/": footer})
    Path("known.txt").write_text(text := export(quick_crawl(site), "baseline"))
    assert text.splitlines() == sorted(text.splitlines())
    assert text.splitlines()[2:] == [
        f"# Site: {site.url}",
        "bad_url http://[\\u2028\\x1b",
        "bad_url http://[a%20b%20#c",
        f"broken {site / 'imprint'}",
        f"broken {site / 'z'}",
        f"missing_anchor {site / '#%C3%A9%20f'}",
    ]

    staging = serve({"/": links("/post") + footer, "/post": footer})
    run = quick_crawl(staging, baseline="known.txt", profile="ci")
    assert (run.code, len(run.findings), new(run), run.summary["notices"]) == (0, 5, [], [])
    assert {result["baselineState"] for result in sarif(run)["results"]} == {"unchanged"}

    staging.pages["/post"] += links("/dead")
    run = quick_crawl(staging, baseline="known.txt", profile="ci")
    assert (run.code, new(run)) == (1, [staging / "dead"])


def test_edited_by_hand_with_stale_lines(serve, quick_crawl):
    site = serve({"/": links("/café", "/gone", "/mended", "https://other.test/x"), "/mended": "fine"})
    lines = [
        f"Broken\t{site.url}/cafe\u0301  # ticket 12",
        f"unverified {site / 'gone'}",
        f"broken,{site / 'mended'}",
        "broken https://other.test/x",
        f"bad_html {site / ''}",
    ]
    Path("known.txt").write_bytes("\r\n\r\n".join(lines).encode("utf-16"))
    run = quick_crawl(site, baseline="known.txt")
    assert new(run) == [site / "gone"]
    # What this crawl did not check, another site and the markup, is not stale.
    assert run.summary["notices"] == [
        "known.txt has 2 stale lines, matching no finding: "
        f"line 3 (unverified {site / 'gone'}), line 5 (broken {site / 'mended'})"
    ]


def test_a_database_is_a_baseline_even_the_crawls_own(serve, quick_crawl):
    site = serve({"/": links("/gone")})
    quick_crawl(site)
    site.pages["/"] += links("/fresh")
    assert new(quick_crawl(site, baseline="out/crawl.db")) == [site / "fresh"]
    assert new(quick_crawl(site, baseline="out/previous.db", out="other")) == [site / "fresh"]
