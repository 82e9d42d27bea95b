"""redirects.csv, and checking a migration."""

import csv

import pytest

from tests.support.site import Reply, links, redirect


def table(run):
    with (run.out / "redirects.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_without_redirects_there_is_only_a_header(serve, quick_crawl):
    assert table(quick_crawl(serve({"/": "home"}))) == [
        ["source", "hops", "statuses", "final_url", "final_status", "via", "note"]
    ]


def test_one_row_a_chain(serve, quick_crawl):
    other = serve({})
    site = serve(
        {
            "/": redirect("/home", 302),
            "/home": links("/a", "/loop", "/out", "/to-dead"),
            "/a": redirect("/b"),
            "/b": redirect("/c", 307),
            "/c": "end",
            "/loop": redirect("/loop2"),
            "/loop2": redirect("/loop"),
            "/out": redirect(other / "x", 308),
            "/to-dead": redirect("/dead"),
            "/dead": Reply(fault="drop"),
            "/listed": redirect("/gone"),
        }
    )
    site.pages["/map.txt"] = site / "listed"
    *rows, dead = table(quick_crawl(site, sitemap_sources=site / "map.txt"))[1:]
    assert rows == [
        [site / "", "1", "302 200", site / "home", "200", "", ""],
        [site / "a", "2", "301 307 200", site / "c", "200", site / "b", ""],
        [site / "listed", "1", "301 404", site / "gone", "404", "", ""],
        [site / "loop", "2", "301 301", "", "", site / "loop2", f"redirect loop, back to {site / 'loop'}"],
        [site / "out", "1", "308", other / "x", "", "", "not requested: external"],
    ]
    assert dead[:5] == [site / "to-dead", "1", "301 -1", site / "dead", "-1"]
    assert dead[6]


@pytest.mark.parametrize(
    ("separator", "encoding"), [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")], ids=["csv", "excel", "text"]
)
def test_a_migration(serve, quick_crawl, tmp_path, separator, encoding):
    new = serve({"/caf%C3%A9": links("/not-followed"), "/b": "b"})
    old = serve(
        {
            "/1-right": redirect("/hop"),
            "/hop": redirect(new / "caf%C3%A9"),
            "/2-elsewhere": redirect(new / "b"),
            "/3-to-dead": redirect(new / "gone"),
            "/4-stays": "still here",
            "/6-loops": redirect("/6-loops"),
            "/7-kept": "kept",
            "/8-unplanned": redirect(new / "b"),
        }
    )
    plan = {
        "1-right": new / "café",
        "2-elsewhere": new / "café",
        "3-to-dead": new / "gone",
        **dict.fromkeys(("4-stays", "5-gone", "6-loops"), new / "b"),
        "7-kept": old / "7-kept",
        "8-unplanned": "",
    }
    rows = [("Old URL", "New URL", "Owner"), *((old / path, to, "web") for path, to in plan.items())]
    sheet = tmp_path / "moves.csv"
    sheet.write_bytes("".join(separator.join(row) + "\r\n" for row in rows).encode(encoding))

    run = quick_crawl(urls_file=sheet, follow=False, fail_on="wrong_redirect")

    assert run.code == 1
    assert "/not-followed" not in new.requested
    wrong = {f["url"]: f["message"].partition(", but ")[2] for f in run.findings if f["kind"] == "wrong_redirect"}
    assert wrong == {
        old / "2-elsewhere": f"it ends at {new / 'b'} (HTTP 200 OK)",
        old / "3-to-dead": f"it ends at {new / 'gone'} (HTTP 404 Not Found)",
        old / "4-stays": "it does not redirect (HTTP 200 OK)",
        old / "5-gone": "it does not redirect (HTTP 404 Not Found)",
        old / "6-loops": "it loops",
    }
    header, *rows = table(run)
    assert header[-2:] == ["expected", "met"]
    assert [row[0] for row in rows] == [old / path for path in plan]
    assert [row[-1] for row in rows] == ["true", *["false"] * 5, "true", ""]
    assert rows[0][-2] == new / "caf%C3%A9"
    assert rows[4][1:5] == ["0", "404", old / "5-gone", "404"]


def test_what_was_not_checked_is_neither_met_nor_wrong(serve, quick_crawl, tmp_path):
    site = serve({"/a": "a", "/b": "b"})
    (sheet := tmp_path / "moves.csv").write_text("".join(f"{site / p},{site / p}\n" for p in "ab"))
    run = quick_crawl(urls_file=sheet, follow=False, max_pages=1)
    assert run.findings == []
    assert sorted(row[-1] for row in table(run)[1:]) == ["", "true"]


def test_a_move_that_arrives_badly_says_so(serve, quick_crawl, tmp_path):
    new = serve({"/page": "page", "/hidden": '<meta name="robots" content="noindex">'})
    moves = {"/1": redirect(new / "page"), "/2": redirect(new / "page", 302), "/3": redirect("/2")}
    old = serve(moves | {"/4": redirect(new / "hidden")})
    plan = dict.fromkeys(moves, "page") | {"/4": "hidden"}
    (sheet := tmp_path / "moves.csv").write_text("".join(f"{old / path},{new / to}\n" for path, to in plan.items()))
    assert [(row[-3], row[-1]) for row in table(quick_crawl(urls_file=sheet, follow=False))[1:]] == [
        ("", "true"),
        ("temporary redirect (302)", "true"),
        ("temporary redirect (302); chain of 2 redirects", "true"),
        ("ends at a noindex page", "true"),
    ]
