"""Secrets in URLs, commands to CI runners, and who may read a crawl."""

import json
import re
import sqlite3
import stat
import zipfile
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

import crawlkit
from crawlkit.exporters.formats import FORMATS
from crawlkit.text import printable
from crawlkit.text.masking import comparable, has_secret, masked
from tests.support.site import Reply, links, redirect

SECRET = """
?api_key=X ?apiKey=X ?a=1&token=X&b=2 ?a=1&amp;access_token=X #id_token=X ;jsessionid=X ?user%5Bpassword%5D=X
?X-Amz-Signature=X ?X-Amz-Credential=X ?AWSAccessKeyId=X ?sig=X ?client_secret=X ?_wpnonce=X ?preview_token=X
?x-vercel-protection-bypass=X ?subscription-key=X ?next=/feed?token=X ?next=%2Ffeed%3Ftoken%3DX%26page%3D2
?next=%2Fa%3Fb%3D%252Fc%253Ftoken%253DX ?homepage_api_key=X ?TOKEN=X
"""
ORDINARY = """
?key=colour ?key=getting-started-with-version-2 ?keyword=token ?q=api_key ?sort_key=price ?author=annabel
?code=SKU12345 ?page_token=CiAKGjBpNDd2Nmp2 ?nextPageToken=CiAKGjBpNDd2 ?token= ?token_type=bearer ?tokens=many
?design=modern ?sig=kde ?reset_password=1 ?x-vercel-set-bypass-cookie=true ?id=5f2c1d9e0a5f2c1d9e0a5f2c ?session_id=12
?expires=2030 /token=abcdef
[?&]token=.* ?token={token}
"""
RANDOM = ["AIzaSyD4x9Qe2LmN7pR1tUvW3yZ5aB8cD0eF6gH", "5f2c1d9e0a5f2c1d9e0a5f2c", "550e8400-e29b-41d4-a716-446655440000"]
COMMANDS = "##vso[task.complete] ##[error]x ###teamcity[y]"


def test_a_secret_is_masked_and_the_rest_stays():
    for ending in SECRET.split():
        url = "https://a.test/p" + ending
        real, mask = url.replace("=X", "=HUSH").replace("DX", "DHUSH"), re.sub("(?<=[=D])X", "***", url)
        assert masked(f"did you mean {real}? No") == f"did you mean {mask}? No"
    assert {masked(f"/p?key={value}") for value in RANDOM} == {"/p?key=***"}
    assert masked("/p?t=eyJhbGciOiJIUzI1NiJ9.eyJhIjoxfQ.c2ln") == "/p?t=***"
    assert masked("/p?Expires=1900000000&Signature=c2ln&v=2") == "/p?Expires=***&Signature=***&v=2"
    assert masked(f"/p?token={'a' * 5000}") == "/p?token=***"


def test_an_ordinary_parameter_is_no_secret():
    assert [ending for ending in ORDINARY.split() if has_secret("https://a.test/p" + ending)] == []


@given(st.lists(st.sampled_from([*"?&#=*2. ", "token", "sig", "exp", "%3D", "%26", "abcd"])).map("".join))
def test_a_url_and_its_masked_form_compare_equal(text):
    assert masked(masked(text)) == masked(text)
    assert comparable(masked(text)) == comparable(text) == comparable(comparable(text))


def test_a_line_cannot_start_a_workflow_command():
    assert printable("  ::error::x") == r"  :\x3aerror::x"
    assert printable("::1 is no address of this machine") == "::1 is no address of this machine"


def signed_site(secret):
    home = links(f"/feed?api_key={secret}", f"/gone?token={secret}a", f"/gone?token={secret}b", "/old", "/about?key=c")
    home += links(f"http://[bad?token={secret}", f"https://other.test/?sig={secret}", f"/About?key=c&token={secret}")
    home += f'<a href="/dead">{COMMANDS}</a>'
    return {
        "/?*": f'<title>?token={secret}</title><link rel="canonical" href="/?token={secret}">{home}',
        "/feed*": links("/dead"),
        "/old": redirect(f"/file?Signature={secret}"),
        "/file*": Reply(status=500),
        "/about?key=c": "About",
    }


def text_of(path):
    if path.suffix != ".xlsx":
        return path.read_text()
    with zipfile.ZipFile(path) as book:
        return "".join(book.read(name).decode() for name in book.namelist())


def test_no_output_has_a_secret_or_a_command(serve, crawl, cli):
    site = serve(signed_site("HUSH"))
    options = {"logs": "all", "log_formats": "console,csv,xml", "checks": "all", "retries": 1}
    run = crawl(site / "?x-vercel-protection-bypass=HUSH", settings={"LOG_LEVEL": "DEBUG"}, **options)
    assert {"/feed?api_key=HUSH", "/gone?token=HUSHb", "/file?Signature=HUSH"} <= set(site.requested)
    assert run.sitemap == [site / "about?key=c"]
    assert "left out of the sitemap: 2 URLs with a secret" in run.output
    assert {site / "gone?token=***", site / "gone?token=***2"} <= set(run.found("broken")) & set(run.resources)
    assert run.graph["resource_count"] == len(run.resources) == len(run.summary["unique_urls"])
    assert COMMANDS in [place["text"] for finding in run.findings for place in finding["found_on"]]

    empty = crawlkit.crawl(serve({"/": ""}).url, out=run.out.with_name("empty")).out
    outcomes = [cli("report", run.out, "--format", ",".join(FORMATS))]
    outcomes += [cli("diff", empty, run.out, "--format", name) for name in ("text", "json", "markdown")]
    texts = {path.name: text_of(path) for path in run.out.rglob("*.*") if path.suffix != ".db"}
    texts |= {"terminal": run.output} | {number: each.out + each.err for number, each in enumerate(outcomes)}
    assert all("token=***" in texts[name] for name in ("terminal", "report.html", "report.xlsx", "info.xml", 1, 2, 3))
    assert [name for name, text in texts.items() if re.search(r"HUSH|##\w*\[", text)] == []
    assert crawlkit.load(run.out).was_indexed("/feed?api_key=HUSH")


@pytest.mark.parametrize("kind", ["crawl", "exported", "unmasked"])
def test_a_baseline_matches_whatever_the_secret(serve, quick_crawl, cli, tmp_path, kind):
    site, file = serve(signed_site("FIRST")), tmp_path / "known.txt"
    run = quick_crawl(site / "?token=FIRST", retries=0)
    cli("report", run.out, "--format", "baseline", "--output", file)
    if kind == "unmasked":
        file.write_text(file.read_text().replace("***", "FIRST"))
    site.pages.update(signed_site("SECOND"))
    options = {"baseline": "previous" if kind == "crawl" else file, "fail_on": "all", "retries": 0}
    run = quick_crawl(site / "?token=SECOND", **options)
    assert run.code == 0 and len(run.findings) > 4
    assert not any("stale" in notice for notice in run.summary["notices"])
    diff = json.loads(cli("diff", run.out, "--format", "json").out)
    assert [name for name, rows in diff.items() if rows] == ["old", "new"]

    site.pages["/gone*"] = Reply(status=403)
    site.pages["/file*"] = ""
    quick_crawl(site / "?token=THIRD", **options)
    with closing(sqlite3.connect(run.out / "crawl.db")) as database:
        fixed = database.execute("SELECT url FROM fixed_finding WHERE kind = 'broken'").fetchall()
    assert [masked(url) for (url,) in fixed] == [site / "file?Signature=***"]


def test_an_ignore_rule_may_be_copied_from_the_report(serve, quick_crawl):
    site = serve({"/": links("/a?token=HUSH", "/b?token=HUSH", "/c?token=HUSH")})
    run = quick_crawl(site, ignore=[re.escape("/a?token=***"), r"/b\?token=HUSH"])
    assert run.found("broken") == [site / "c?token=***"]


def test_resume_requests_the_real_url(serve, quick_crawl):
    site = serve({"/?token=HUSH": links("/a?token=HUSH"), "/a?token=HUSH": Reply(wait=300)})
    assert quick_crawl(site / "?token=HUSH", max_seconds=0.5).code == 3
    site.pages["/a?token=HUSH"] = ""
    run = quick_crawl(resume=True)
    assert (run.code, run.findings, len(run.resources)) == (0, [], 2)


def test_fix_writes_the_real_url(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.md").write_text("[b](B.md?token=HUSH)\n")
    (tmp_path / "b.md").write_text("# B\n")
    checked = cli("check", ".", "--out", "out")
    assert "token=***" in checked.out and "HUSH" not in checked.out + checked.err
    cli("fix", "out", "--write")
    assert (tmp_path / "a.md").read_text() == "[b](b.md?token=HUSH)\n"


def open_to_others(folder):
    return {path.name for path in (folder, *folder.iterdir()) if stat.S_IMODE(path.stat().st_mode) & 0o077}


def test_the_folder_of_a_crawl_with_credentials_is_closed(serve, quick_crawl):
    site = serve({"/": ""})
    assert {"out", "crawl.db", "report.html"} <= open_to_others(quick_crawl(site, logs="info").out)
    assert open_to_others(quick_crawl(site, cookies="sid=1", logs="info").out) == {"sitemap.xml"}


def test_a_folder_with_the_users_files_stays_open_but_the_crawl_does_not(serve, quick_crawl, cli, tmp_path):
    (tmp_path / "index.html").write_text("")
    tmp_path.chmod(0o755)
    quick_crawl(serve({"/": ""}), out=tmp_path, auth="ann:pw", logs="info")
    cli("report", tmp_path, "--format", "csv")
    assert open_to_others(tmp_path) - {".crawlkit.lock"} == {tmp_path.name, "index.html", "sitemap.xml"}
