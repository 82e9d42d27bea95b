"""The redirects that `crawlkit diff` writes for a move, and real servers that are given them."""

import csv
import re
from pathlib import Path
from random import Random

import pytest

from tests.downloadhandlers.curl.test_nginx import running
from tests.support import missing, need
from tests.support.applications.application import prose
from tests.support.redis_server import free_port
from tests.support.site import Reply, links, redirect

MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log error.log;
events {{}}
http {{
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    access_log off; default_type text/html;
    server {{ listen 127.0.0.1:{port}; root {root}; include {rules}; }}
}}
"""
APACHE = """
LoadModule mpm_event_module /usr/lib/apache2/modules/mod_mpm_event.so
LoadModule authz_core_module /usr/lib/apache2/modules/mod_authz_core.so
LoadModule dir_module /usr/lib/apache2/modules/mod_dir.so
LoadModule rewrite_module /usr/lib/apache2/modules/mod_rewrite.so
ServerName 127.0.0.1
Listen 127.0.0.1:{port}
PidFile apache.pid
ErrorLog error.log
DocumentRoot {root}
AllowEncodedSlashes NoDecode
Include {rules}
"""
# Each holds what some server would take for a pattern, a variable, or the end of a rule.
ODD_PATHS = [
    *("/a.b+c(d)[e]|f", "/$host/$1", "/semi;return/'quoted'", "/two%20words/caf%C3%A9", "/%22;%7D%0Areturn%20500;"),
    *("/100%25", "/slash%2Fed", "/latin%E9", "/hash%23/what%3F", "/back%5C", "/twice//over", "/star*", "/:name"),
    *("/?id=1", "/?id=12", "/view?a=${HOME}&b=%25{ENV}\\", "/view", "/docs/index.html"),
]


def article(name):
    return f"<title>A page</title><p>{prose(name, 6)}<p>{prose(f'{name} two', 6)}<p>{prose(f'{name} three', 6)}"


def table(text, base=""):
    header, *rows = csv.reader(text.replace(base, "").splitlines())
    assert header == ["old_url", "new_url", "evidence"]
    return {old: (new, evidence) for old, new, evidence in rows}


def save(folder, pages):
    for path, text in pages.items():
        file = folder / (path[1:] + "index.html" if path.endswith("/") else path[1:])
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
    return folder


def server(name, folder, **values):
    """Start nginx or Apache, as one process."""
    configuration = folder / f"{name}.conf"
    configuration.write_text({"nginx": NGINX, "apache": APACHE}[name].format(**values))
    if name == "nginx":
        command = [need("nginx", "apt install nginx-light"), "-p", folder, "-e", "error.log", "-c", configuration]
    else:
        command = [need("apache2", "apt install apache2-bin"), "-X", "-d", folder, "-f", configuration]
    return running(command, values["port"])


def written(cli, tmp_path, name):
    path = tmp_path / f"moves.{name}"
    outcome = cli("diff", tmp_path / "old", tmp_path / "new", "--format", name, "--output", path)
    assert (outcome.code, outcome.out) == (0, "")
    return path


def follow_the_rules(name, cli, quick_crawl, tmp_path, root, port):
    """Give a server the rules for the crawls `old` and `new`, and check it against their CSV file."""
    with server(name, tmp_path, port=port, root=root, rules=written(cli, tmp_path, name)):
        return quick_crawl(urls_file=tmp_path / "moves.csv", follow=False, fail_on="wrong_redirect")


@pytest.fixture
def moved(serve, quick_crawl, tmp_path):
    """A site that was crawled into `old` and, after a move, into `new`."""
    names = ["renamed", "removed", "doubled", "stayed", "redirected", "unlinked", "home"]
    old = {f"/{name}": article(name) for name in names} | {"/paper.pdf": "%PDF"}
    site = serve({"/": links(*old), **old})
    quick_crawl(site, out=tmp_path / "old")
    new = {"/n/1": article("renamed") + "<p>New.", "/n/2": article("doubled"), "/n/3": article("doubled")}
    new |= {"/removed.html": article("another"), "/stayed": "Rewritten", "/n/4": "Merged", "/n/5": article("home")}
    site.pages = {"/": links(*new), **new, "/redirected": redirect("/n/4"), "/unlinked": old["/unlinked"]}
    site.pages |= {"/home": redirect("/"), "/removed": Reply(status=410)}
    quick_crawl(site, out=tmp_path / "new", baseline=tmp_path / "old", checks="removed_page")
    return site


def test_each_page_that_no_longer_answers_has_a_row(moved, cli, tmp_path):
    outcome = cli("diff", tmp_path / "old", tmp_path / "new", "--format", "csv")
    rows = table(outcome.out, moved.url)
    assert {old: new for old, (new, _) in rows.items()} == {
        **dict.fromkeys(["/doubled", "/paper.pdf", "/removed"], ""),
        "/home": "/n/5",
        "/renamed": "/n/1",
    }
    assert rows["/doubled"][1].startswith("two pages are as close: /n/2 and /n/3")
    assert rows["/removed"][1] == "no new page has its text (the old URL answers with HTTP 410 Gone)"
    assert "5 old pages to redirect: 2 paired, 3 left to you" in outcome.err
    assert cli("diff", tmp_path / "old", tmp_path / "new", "--format", "netlify").out.splitlines()[-2:] == [
        f"# /removed needs a rule of your own: {rows['/removed'][1]}.",
        "/renamed /n/1 301",
    ]


def test_output_never_replaces_a_crawl(moved, cli, tmp_path):
    for output in (tmp_path / "old/crawl.db", tmp_path, ""):
        outcome = cli("diff", tmp_path / "old", tmp_path / "new", "--format", "csv", "--output", output)
        assert (outcome.code, outcome.err.count("\n")) == (2, 1)
        assert "--output" in outcome.err


def test_rules_for_a_staging_site_name_no_host(serve, quick_crawl, cli, tmp_path):
    production = serve({"/": links("/old"), "/old": article("text")})
    hidden = '<meta name="robots" content="noindex">'
    staging = serve({"/": hidden + links("/new"), "/new": hidden + article("text")})
    old, new = quick_crawl(production, out=tmp_path / "old").out, quick_crawl(staging).out
    assert table(cli("diff", old, new, "--format", "csv").out)[production / "old"][0] == staging / "new"
    outcome = cli("diff", old, new, "--format", "nginx")
    assert outcome.out.splitlines()[1:] == ['location = "/old" { return 301 "/new"; }']
    assert "did not request 1 old page" in outcome.err


def test_netlify_rules_are_followed_by_a_folder(quick_crawl, cli, tmp_path):
    names = {"/a b.html": "/x:splat.html", "/b.html": "/café.html", "/star*.html": "/z.html"}
    for crawl, paths in (("old", names), ("new", names.values())):
        pages = {path: article(number) for number, path in enumerate(paths)}
        folder = save(tmp_path / f"{crawl}-site", {"/": links(*pages), **pages})
        quick_crawl("https://site.test/", folder=folder, out=tmp_path / crawl)
    cli("diff", tmp_path / "old", tmp_path / "new", "--format", "netlify", "--output", folder / "_redirects")
    run = quick_crawl("https://site.test/", folder=folder, baseline=tmp_path / "old", checks="changes")
    assert run.found("removed_page") == ["https://site.test/star*.html"]
    assert "# /star*.html needs a rule of your own: Netlify would read a pattern" in (folder / "_redirects").read_text()


@pytest.mark.parametrize("name", ["nginx", "apache"])
def test_a_real_server_takes_every_url_for_text(name, serve, quick_crawl, cli, tmp_path):
    old = {path: article(path) for path in ODD_PATHS}
    site = serve({"/": links(*(path.replace("&", "&amp;") for path in old)), **old})
    assert quick_crawl(site, out=tmp_path / "old", detect_traps=True).found("broken") == []
    targets = [f"/n{number}.html" for number in range(len(old) - 4)]
    targets += ["/n%20%C3%A9%251;&(x).html", "/n.html?a=%251&b={c}\\", "/view?new=1", "/docs/"]
    new = dict(zip(targets, old.values(), strict=True))
    site.pages = {"/": links(*(path.replace("&", "&amp;") for path in new)), **new}
    quick_crawl(site, out=tmp_path / "new")
    site.close()

    files = [*targets[:-4], "/n é%1;&(x).html", "/n.html", "/view", "/docs/", "/"]
    root = save(tmp_path / "www", dict.fromkeys(files, "Here"))
    rows = table(written(cli, tmp_path, "csv").read_text(), site.url)
    run = follow_the_rules(name, cli, quick_crawl, tmp_path, root, site.server_address[1])
    assert {old: new for old, (new, _) in rows.items()} == dict(zip(ODD_PATHS, targets, strict=True))
    assert (run.code, run.found("wrong_redirect")) == (0, [])


def move_a_manual(manual, folder, seed=1):
    """Copy a manual with new names, a new template, and a tenth of its paragraphs dropped. Returns the new names."""
    random = Random(seed)
    pages = sorted(manual.glob("*.html"))
    names = {page.name: f"{random.getrandbits(40):010x}.html" for page in pages} | {"index.html": "index.html"}
    menu = "".join(f"<div>{prose(f'menu {number}', 25)}</div>" for number in range(10))
    folder.mkdir()
    for page in pages:
        text = page.read_text("utf-8")
        text = re.sub(r"(?s)<p\b.*?</p>", lambda paragraph: "" if random.random() < 0.1 else paragraph[0], text)
        text = re.sub(r'(?s)<div class="nav(?:header|footer)">.*?</div>', menu, text)
        text = re.sub(r'(?<=href=")[\w.-]+\.html', lambda link: names.get(link[0], link[0]), text)
        text = text.replace("</title>", " | The new manual</title>")
        if page.name == "index.html":
            text = text.replace("</body>", links(*names.values()) + "</body>")
        (folder / names[page.name]).write_text(text, "utf-8")
    return names


@pytest.mark.slow
def test_a_real_manual_is_paired_and_real_servers_follow(quick_crawl, cli, tmp_path):
    if not MANUAL.exists():
        missing("PostgreSQL's manual is not installed: apt install postgresql-doc-15")
    names = move_a_manual(MANUAL, tmp_path / "www")
    port = free_port()
    base = f"http://127.0.0.1:{port}/"
    for crawl, folder in (("old", MANUAL), ("new", tmp_path / "www")):
        quick_crawl(base, folder=folder, out=tmp_path / crawl, content=True)
    rows = table(written(cli, tmp_path, "csv").read_text(), base)
    paired = {old: new for old, (new, _) in rows.items() if new}
    assert len(rows) == len(names) - 1
    assert [old for old, new in paired.items() if names[old] != new] == []
    assert len(paired) >= 0.95 * len(rows)
    for name in ("nginx", "apache"):
        assert follow_the_rules(name, cli, quick_crawl, tmp_path, tmp_path / "www", port).code == 0
