"""The plain loop over a folder: it writes what Scrapy would, does without Scrapy, and can be resumed."""

import random
import re
import shlex
import signal
import sys

import pytest

import crawlkit
from tests.support import runs
from tests.support.site import links, redirect

SITE = "https://site.test/"
TIMES = re.compile(r'"(\w*_at|\w*seconds|\w*_ms|ms|lane|duration)": ?("[^"]*"|[\d.]+)')
LIMITS = [
    {},
    {"max_depth": 2},
    {"max_pages": 9},
    {"max_redirects": 1},
    {"max_variants": 2},
    {"max_bytes": 700},
    {"filters": "regexp exclude /b/"},
    {"filters": "regexp skip p1"},
    {"nofollow": True, "drop_params": "v"},
    {"stay_under": True},
    {"sitemap_sources": "hierarchical"},
    {"follow": False},
]


def write_random_folder(root, rng):
    """Pages in folders, of which some are unlinked, with dead links, anchors, assets, redirects and a sitemap."""
    folders = ["", "a/", "a/deep/", "b/"]
    pages = [f"{folder}index.html" for folder in folders]
    pages += [f"{rng.choice(folders)}p{number}.html" for number in range(rng.randint(8, 30))]
    moved = [f"old{number}" for number in range(5)]
    targets = [*pages[:-3], *moved, "a", "b/", "gone.html", "style.css", "logo.png", "doc.pdf", "app/x/", "sitemap.xml"]

    def link():
        target = rng.choice(targets)
        target = target.removesuffix(".html") if rng.random() < 0.2 else target
        suffix = rng.choice(["", "", "", "#top", "#part", "#nowhere", f"?v={rng.randrange(4)}"])
        rel = ' rel="nofollow"' if rng.random() < 0.1 else ""
        return f'<a href="/{target}{suffix}"{rel}>{target}</a>\n'

    for page in pages:
        head = rng.choice(["", "", '<meta name="robots" content="noindex">', '<link rel="canonical" href="/">'])
        body = "".join(link() for _ in range(rng.randint(2, 9)))
        extra = rng.choice(["", '<a href="https://other.test/">x</a>', '<img src="none.png">', '<a href="more/">y</a>'])
        (root / page).parent.mkdir(parents=True, exist_ok=True)
        (root / page).write_text(f'<title>{page}</title>{head}<h1 id="part">{page}</h1>{body}{extra}')
    rules = [f"/{old} /{rng.choice([*pages, *moved, 'gone.html'])} {rng.choice([301, 302])}" for old in moved]
    (root / "_redirects").write_text("\n".join([*rules, "/app/* /b/index.html 200"]))
    (root / "style.css").write_text("p { background: url(logo.png) } q { background: url(lost.png) }")
    (root / "logo.png").write_bytes(b"\x89PNG")
    (root / "doc.pdf").write_bytes(b"%PDF")
    entries = "".join(f"<url><loc>{SITE}{page}</loc></url>" for page in [*rng.sample(pages, 4), "listed.html"])
    (root / "sitemap.xml").write_text(f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>')
    (root / "robots.txt").write_text(f"Sitemap: {SITE}sitemap.xml\n")


def flags(options):
    words = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        words += [f"--{'' if value else 'no-'}{flag}"] if isinstance(value, bool) else [f"--{flag}", value]
    return words


def outputs(out):
    names = ["graph.json", "findings.jsonl", "pages.jsonl", "summary.json", "redirects.csv", "sitemap.xml"]
    return {name: TIMES.sub("", (out / name).read_text()) for name in names if (out / name).exists()}


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=[pytest.mark.slow] * (seed > 3)) for seed in range(24)])
def test_the_loop_and_scrapy_write_the_same_bytes(cli, tmp_path, seed):
    write_random_folder(tmp_path / "site", random.Random(seed))
    options = {"url": SITE, "folder": tmp_path / "site", "checks": "all", "skip_checks": "slow_page"}
    options |= LIMITS[seed % len(LIMITS)]
    if options.get("stay_under"):
        options["url"] += "a/"
    by_scrapy = crawlkit.crawl(out=tmp_path / "scrapy", **options)
    by_loop = cli("crawl", *flags(options), "--out", tmp_path / "loop")
    assert by_loop.code == by_scrapy.exit_code == 0, by_loop.err
    assert outputs(tmp_path / "loop") == outputs(tmp_path / "scrapy")
    assert len(outputs(tmp_path / "loop")) >= 5


def write_tree(root, count):
    root.mkdir()
    for number in range(count):
        children = [f"{child}.html" for child in range(10 * number + 1, min(10 * number + 11, count))]
        (root / f"{number or 'index'}.html").write_text(f"<title>{number}</title>" + links(*children, "gone"))


def test_the_pool_changes_no_output(cli, tmp_path):
    write_tree(tmp_path / "site", 300)
    for workers in (1, 3):
        assert (
            cli("crawl", "--folder", tmp_path / "site", "--workers", workers, "--out", tmp_path / str(workers)).code
            == 0
        )
    assert outputs(tmp_path / "1") == outputs(tmp_path / "3")
    assert len(runs.Run(tmp_path / "3", 0).sitemap) == 300


@pytest.mark.parametrize("command", [["check", "README.md"], ["crawl", "--folder", ".", "--out", "../out"]])
def test_no_network_library_is_imported(tmp_path, command):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/README.md").write_text("[Home](index.html) [Far](https://other.test/)")
    (tmp_path / "site/index.html").write_text(links("README.md"))
    run = runs.run([sys.executable, "-X", "importtime", "-m", "crawlkit", *command], cwd=tmp_path / "site")
    imported = set(re.findall(r"\| +(\w+)[\w.]*$", run.output, re.MULTILINE))
    assert run.code == 0 and "turbohtml" in imported
    assert not imported & {"scrapy", "twisted", "pycurl", "lxml", "loky", "rich"}


def test_links_to_other_sites_are_handed_to_scrapy(tmp_path, serve):
    other = serve({"/here": "", "/back": redirect(SITE + "hidden.txt")}, host="127.0.0.2")
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text(links(other / "here", other / "gone", other / "back", "lost"))
    (tmp_path / "site/unlinked.html").write_text(links(other / "here", other / "gone-too"))
    (tmp_path / "site/hidden.txt").write_text("text")
    options = {"url": SITE, "folder": tmp_path / "site", "check_external": True, "private_hosts": True}
    run = runs.run([*runs.CRAWLKIT, "crawl", *map(str, flags(options)), "--out", tmp_path / "out"], tmp_path / "out")
    assert run.code == 0, run.output
    assert set(run.found("broken")) == {other / "gone", other / "gone-too", SITE + "lost"}
    assert run.resources[SITE + "hidden.txt"]["status_code"] == 200
    assert other.counts["/here"] == 1
    crawlkit.crawl(out=tmp_path / "scrapy", **options)
    assert outputs(tmp_path / "out") == outputs(tmp_path / "scrapy")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_an_interrupted_crawl_resumes(cli, tmp_path, number):
    write_tree(tmp_path / "site", 3000)
    command = ["crawl", "--folder", tmp_path / "site", "--out", tmp_path / "out"]
    process = runs.start([*runs.CRAWLKIT, *map(str, command), "--verbose", "--workers", "2"])
    while "fringe=" not in process.stdout.readline():
        assert process.poll() is None
    process.send_signal(number)
    stopped = runs.finish(process, tmp_path / "out")
    if number != signal.SIGKILL:
        assert stopped.code == 3 and stopped.summary["finish_reason"] == "shutdown"
    assert cli(*command, "--resume").code == 0
    assert cli(*command[:-1], tmp_path / "whole").code == 0
    assert outputs(tmp_path / "out") == outputs(tmp_path / "whole")


def test_an_incremental_crawl_reads_only_the_changed_file(cli, tmp_path, monkeypatch):
    from crawlkit.parsing.reader import Reader

    write_tree(tmp_path / "site", 20)
    command = ["crawl", "--folder", tmp_path / "site", "--out", tmp_path / "out", "--incremental"]
    assert cli(*command).code == 0
    (tmp_path / "site/7.html").write_text("<title>Seven</title>" + links("new"))
    scanned, scan = [], Reader.scan
    monkeypatch.setattr(Reader, "scan", lambda self, page: scanned.append(page.url) or scan(self, page))
    assert cli(*command).code == 0
    assert [url.rpartition("/")[2] for url in scanned] == ["7.html"]
    assert cli(*command[:3], "--out", tmp_path / "whole").code == 0
    assert outputs(tmp_path / "out") == outputs(tmp_path / "whole")


def test_the_hand_over_repeats_no_notice_and_keeps_what_pipes_held(tmp_path, serve):
    other = serve({})
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text(links(other / "gone"))
    command = shlex.join([*runs.CRAWLKIT, "crawl", "--folder", "site", "--check-external", "--incremental"])
    pipes = """--profile <(echo 'fail_on = "broken"') --urls-file <(echo http://localhost/)"""
    run = runs.run(["bash", "-c", f"{command} {pipes}"], cwd=tmp_path)
    assert run.code == 1, run.output
    assert run.output.count("notice: incremental") == 1


def test_max_pages_leaves_a_sitemap_on_another_host_its_turn(tmp_path, serve):
    write_tree(tmp_path / "site", 20)
    other = serve({"/map.txt": "http://localhost/19.html"})
    options = {"folder": "site", "sitemap_sources": other / "map.txt", "max_pages": 5}
    run = runs.run([*runs.CRAWLKIT, "crawl", *map(str, flags(options))], cwd=tmp_path)
    assert run.code == 0, run.output
    assert other.counts["/map.txt"] == 1
