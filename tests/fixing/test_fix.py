"""`crawlkit fix` changes what is certain, and nothing else."""

import shutil
import subprocess
from pathlib import Path

import pytest

from crawlkit.cli import main
from tests.support import need
from tests.support.files import write_tree
from tests.support.site import Reply, redirect

PAGE = b'\xef\xbb\xbf# Caf\xe9\r\n\r\n[a](/Tips/)\t[b](/Tips/#bset "t")\r\r\n`/Tips/` [c](/gone)'
MENDED = PAGE.replace(b"(/Tips/", b"(/tips/").replace(b"#bset", b"#best")
LINKS = '<a href="/Tips/">a</a><a href="/Tips/#bset">b</a><a href="/gone">c</a>'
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
        "--write would mend 2 links in 1 file",
    ]
    subprocess.run([need("git", "apt install git"), "apply", "--whitespace=nowarn"], input=diff, check=True)
    assert page.read_bytes() == MENDED
    page.write_bytes(PAGE)
    page.chmod(0o750)
    assert main(["fix", "out", "--write"]) == 0
    assert (page.read_bytes(), page.stat().st_mode & 0o777, list(page.parent.iterdir())) == (MENDED, 0o750, [page])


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


def test_what_is_not_certain_is_left(project, capfd):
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
    main(["fix", "out"])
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
