"""`crawlkit fix` changes what is certain, and nothing else."""

import shutil
import sqlite3
import subprocess
from contextlib import closing
from importlib.resources import files as package_files
from pathlib import Path

import pytest

from crawlkit.checks import Check, Problem
from crawlkit.cli import main
from crawlkit.store.opening import APPLICATION_ID
from tests.support import need
from tests.support.files import write_tree
from tests.support.site import Reply, redirect

PAGE = b'\xef\xbb\xbf# Caf\xe9\r\n\r\n[a](/Tips/)\t[b](/Tips/#Best "t")\r\r\n`/Tips/` [c](/gone)'
MENDED = PAGE.replace(b"(/Tips/", b"(/tips/").replace(b"#Best", b"#best")
LINKS = '<a href="/Tips/">a</a><a href="/Tips/#Best">b</a><a href="/gone">c</a>'
FILES = {"docs/my page.md": PAGE, "public/my-page/index.html": LINKS}
FILES |= {"public/index.html": "", "public/tips/index.html": '<p id="best">'}


@pytest.fixture
def page(project):
    project(FILES, sources=["docs"])
    return Path("docs/my page.md").resolve()


def test_the_diff_is_a_patch_and_write_does_the_same(page, capfdbinary):
    assert main(["fix", "out"]) == 0
    diff, said = capfdbinary.readouterr()
    assert page.read_bytes() == PAGE
    assert said.decode().splitlines() == [
        "Left as it is:",
        "  docs/my page.md:4: /gone: nothing like it was found",
        "Note: the files are in no Git repository, so links are not followed through renames",
        "--write would mend 2 links in 1 file",
    ]
    subprocess.run([need("git", "apt install git"), "apply", "--whitespace=nowarn"], input=diff, check=True)
    assert page.read_bytes() == MENDED
    page.write_bytes(PAGE)
    page.chmod(0o750)
    assert main(["fix", "out", "--write"]) == 0
    assert (page.read_bytes(), page.stat().st_mode & 0o777, list(page.parent.iterdir())) == (MENDED, 0o750, [page])


def test_a_users_check_that_declares_a_fix_is_mended(project):
    @Check(place="link", fix="target")
    def retired(context):
        yield Problem(f"{context.home}old/", "retired", suggestion=f"{context.home}new/", certain=True)

    pages = {"public/index.html": '<a href="/old/">a</a>', "public/old/index.html": "", "public/new/index.html": ""}
    project({"docs/index.md": "[a](/old/)", **pages}, sources=["docs"], checks=[retired])
    assert main(["fix", "out", "--write"]) == 0
    assert Path("docs/index.md").read_text() == "[a](/new/)"


def test_a_file_that_may_not_be_written_is_left(page, capfd, tmp_path):
    def left_because():
        before = page.exists() and page.read_bytes()
        assert main(["fix", "out", "--write"]) == 0
        diff, said = capfd.readouterr()
        assert (diff, page.exists() and page.read_bytes()) == ("", before)
        return said

    page.chmod(0o444)
    assert "/Tips/: the file is read-only" in left_because()
    page.chmod(0o644)
    page.write_bytes(PAGE + b"\n")
    assert "has changed since the crawl" in left_because()
    page.unlink()
    assert "cannot be read" in left_because()
    page.symlink_to(write_tree(tmp_path, {"elsewhere.md": PAGE}) / "elsewhere.md")
    assert "outside sources" in left_because()


def test_a_copy_of_the_project_is_mended_in_place_of_the_original(page, tmp_path, monkeypatch, capfdbinary):
    monkeypatch.chdir(shutil.copytree(".", tmp_path / "copy"))
    main(["fix", "out", "--write"])
    assert (page.read_bytes(), Path("docs/my page.md").read_bytes()) == (PAGE, MENDED)
    monkeypatch.chdir(tmp_path)
    main(["fix", "project/out", "--write"])
    assert page.read_bytes() == MENDED


def test_a_likeness_is_shown_and_is_applied_only_with_guess(tmp_path, monkeypatch, capfd):
    source = "[a](mssql.md) [b](MySQL.md#instal) [c](#encryption) [d](MySQL.md#Install)\n\n## Decryption\n"
    monkeypatch.chdir(write_tree(tmp_path, {"a.md": source, "mysql.md": "## Install\n"}))
    main(["check", ".", "--out", "out"])
    main(["fix", "out", "--write"])
    assert Path("a.md").read_text() == source.replace("MySQL.md#Install", "mysql.md#install")
    said = capfd.readouterr().err
    assert "a.md:1: mssql.md: mysql.md is only a guess" in said
    assert "--guess would also change 3 links" in said
    Path("a.md").write_text(source)
    main(["fix", "out", "--write", "--guess"])
    assert Path("a.md").read_text().startswith("[a](mysql.md) [b](mysql.md#install) [c](#decryption) [d](mysql.md#in")
    assert "Mended 4 links in 1 file, 3 by a guess" in capfd.readouterr().err


def test_an_edit_that_format_2_stored_is_a_guess(page, capfdbinary):
    schema = "".join((package_files("crawlkit.store") / f"schema/{name}.sql").read_text() for name in ("1", "2"))
    with closing(sqlite3.connect("old.db")) as old:
        old.executescript(f"""{schema} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 2;
                              ATTACH 'out/crawl.db' AS new;
                              INSERT INTO meta SELECT * FROM new.meta; INSERT INTO edit SELECT * FROM new.edit;""")
    assert main(["fix", "old.db", "--write"]) == 0
    assert page.read_bytes() == PAGE
    assert b"an earlier crawlkit judged it, so /tips/ counts as a guess" in capfdbinary.readouterr().err
    assert main(["fix", "old.db", "--write", "--guess"]) == 0
    assert page.read_bytes() == MENDED


def test_a_rival_or_a_new_fault_stops_even_a_guess(project, capfd):
    shared = '<a href="#Main">Skip</a>'
    files = {
        "layouts/base.html": shared + '<a href="{{ "Team/" | relLangURL }}">Team</a>',
        "public/de/index.html": '<a href="/de/Team/">Team</a>',
        "public/de/Team/index.html": "",
        "public/team/index.html": '<a href="/Team/">Team</a>',
        "docs/index.md": "[a](/guids/) [b](/Guide/#gone) [c](/old) [e](/stub.html) [f](/Stub.html)\n\n"
        "[d](/Guides/)\n\n{% if x %}[d](/Guides/){% endif %}",
        "public/index.html": '<a href="/guids/">a</a><a href="/Guide/#gone">b</a><a href="/old">c</a>'
        f'<a href="/Guides/">d</a>{shared}<p id="main"><a href="/stub.html">e</a><a href="/Stub.html">f</a>',
        "public/stub.html": '<meta http-equiv="refresh" content="0; url=/guides/">',
        "public/guide/index.html": f'{shared}<p id="Main">',
        "public/guides/index.html": "",
        "public/_redirects": "/old /Guide/",
    }
    project(files)
    main(["fix", "out", "--guess"])
    diff, said = capfd.readouterr()
    assert diff == ""
    for reason in (
        "/guids/: https://site.test/guide/ may not be the only candidate",
        "it has no anchor 'gone'",
        "/old: it is a redirect that leads nowhere",
        "/stub.html: the redirect is not permanent",
        "stub.html may be meant, but it redirects",
        "Team/: it works on other pages",
        "#Main: it works on other pages",
        "https://site.test/Guides/ (broken): the source of 1 place is not known",
    ):
        assert reason in said


def test_redirects(project, serve, capfd):
    ends = {
        "plain": "/new",
        "two-hops": "/plain",
        "query": "/new?a=1&b=2",
        "brackets": "/new_(a)",
        "template": "/new?{{a}}",
        "login-help": "/docs/login-help",
        "unbalanced": "/new)",
        "fragment": "/new#a",
        "sign-in": "/users/sign_in",
        "way-back": "/gate?return_to=/a",
        "home": "/en/",
        "refused": "/403",
        "then-temporary": "/temporary",
    }
    answers = {f"/{name}": redirect(end) for name, end in ends.items()}
    site = serve(answers | {"/temporary": redirect("/new", 302), "/403": Reply(status=403), "/*": "A page"})
    markdown = "".join(f"[{name}]({site / name}#f)\n" for name in ends) + f'<a href="{site / "query"}">html</a>\n'
    html = "".join(f'<a href="{site / name}#f">{name}</a>' for name in ends) + f'<a href="{site / "query"}">html</a>'
    project({"index.md": markdown, "public/index.html": html}, check_external=True, private_hosts=True)
    main(["fix", "out", "--write"])
    assert Path("index.md").read_text().replace(site / "", "/").splitlines() == [
        "[plain](/new#f)",
        "[two-hops](/new#f)",
        "[query](/new?a=1&b=2#f)",
        "[brackets](/new_(a)#f)",
        "[template](/new?%7B%7Ba%7D%7D#f)",
        "[login-help](/docs/login-help#f)",
        *(f"[{name}](/{name}#f)" for name in list(ends)[6:]),
        '<a href="/new?a=1&amp;b=2">html</a>',
    ]


def test_a_catch_all_a_signed_address_and_a_short_link_are_left(project, serve, capfd):
    far = serve({"/*": "A page"})
    left = {
        "/a": "/maintenance.html",
        "/b": "/maintenance.html",
        "/item?id=1": "/closed",
        "/item?id=2": "/closed",
        "/c": "/shut",
        "/d": "/shut",
        "/e": "/shop/",
        "/f": "/shop/",
        "/get": "/app.zip?Expires=1900000000&Signature=c2ln",
        "/get.zip": "/app.zip?X-Amz-Signature=c2ln",
        "/x7Kq2": far / "articles/first",
        "/chat": far / "invite/chat",
        "/maps/Zx81": far / "place/mill",
    }
    moved = {
        "/old": "/new",
        "/Old/": "/new",
        "/old?utm_source=a": "/new",
        "/v1/setup": "/latest/setup",
        "/v2/setup": "/latest/setup",
        "/shop": "/shop/",
        "/list?token=abc": "/all?token=abc",
        "/guide": far / "guide/",
        "/docs/old-name": far / "manual/new-name",
    }
    moves = left | moved | {"/shut": "/sorry"}
    site = serve({path: redirect(end) for path, end in moves.items()} | {"/*": "A page"})
    starts = [site.url + path for path in left | moved]
    built = "".join(f'<a href="{url}">x</a>' for url in starts)
    source = "".join(f"[x]({url})\n" for url in starts)
    project({"index.md": source, "public/index.html": built}, check_external=True, private_hosts=True)
    main(["fix", "out", "--write", "--guess"])
    assert Path("index.md").read_text().replace(site / "", "/").split() == [
        f"[x]({url})" for url in (*left, *moved.values())
    ]
    said = capfd.readouterr().err
    assert [said.count(reason) for reason in ("unrelated URLs", "signed address", "short link")] == [8, 2, 3]


def test_the_style_of_a_link_is_kept(project):
    styles = {
        "/Café": ("/p/Caf%C3%A9.html", "/café"),
        "./Caf%C3%A9.md": ("./Caf%C3%A9.html", "./caf%C3%A9.md"),
        "//site.test/p/A%20b.html": ("//site.test/p/A%20b.html", "//site.test/p/a%20b.html"),
        "<A b.html>": ("A%20b.html", "<a%20b.html>"),
    }
    home = "".join(f'<a href="{built}">{number}</a>' for number, (built, _) in enumerate(styles.values()))
    pages = {"public/index.html": home, "public/café.html": "", "public/a b.html": "", "docs/café.md": ""}
    source = "".join(f"[{number}]({written})\n" for number, written in enumerate(styles))
    project(pages | {"docs/index.md": source}, "https://site.test/p/")
    main(["fix", "out", "--write"])
    assert Path("docs/index.md").read_text() == "".join(f"[{n}]({new})\n" for n, (_, new) in enumerate(styles.values()))


def test_removed_pages_get_rules_and_anything_else_needs_sources(project, capfd):
    home = {"public/index.html": '<a href="old.html">a</a><a href="lost.html">b</a>'}
    project(home | {"public/old.html": "<title>Prices</title>", "public/lost.html": ""}, sources=[])
    assert main(["fix", "out"]) == 2
    assert "crawl again with --sources" in capfd.readouterr().err
    Path("public/old.html").rename("public/new.html")
    Path("public/lost.html").unlink()
    home = {"public/index.html": home["public/index.html"] + '<a href="new.html">c</a>'}
    project(home, sources=[], baseline="previous", checks="removed_page")
    assert main(["fix", "out"]) == 0
    assert capfd.readouterr().err.splitlines()[-2:] == [
        "# /lost.html needs a rule of your own",
        "/old.html /new.html 301",
    ]
