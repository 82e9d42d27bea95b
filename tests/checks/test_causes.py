"""A task is a cause: its edit removes the findings that it promises, and the tasks come in the order of harm."""

import re
import shlex
from random import Random

import pytest
from openpyxl import load_workbook

import crawlkit
from crawlkit.checks.tasks.rewrites import rewrite_between
from tests.support.applications.application import prose
from tests.support.planted import CAUSES, OPTIONS, PlantedSite
from tests.support.runs import Run
from tests.support.site import Reply, links, redirect

NAMES = ["heron", "otter", "willow", "weir", "reed", "pike"]


def page(name, body="", head="", title=None):
    return f"<title>{title or name}</title>{head}<main><p>{prose(name, 80)}</p>{body}</main>"


def titles(run):
    return [task["title"] for task in run.summary["tasks"]]


def flag_in(task):
    """The option that the advice says to crawl with."""
    name, value = shlex.split(re.search("`(--[^`]*)`", task["advice"])[1])
    return {name.removeprefix("--"): [value]}


def promises(seed, causes, serve, quick_crawl):
    """Yield for each cause its place among the tasks, the findings that it promises, and those that go."""
    planted = PlantedSite(seed, serve({"/*": Reply("No robots", 403)}).url)
    site = serve(planted.pages(causes))
    before = quick_crawl(site, **OPTIONS).summary
    for cause in causes:
        [(place, task)] = [each for each in enumerate(before["tasks"]) if CAUSES[cause] in each[1]["title"]]
        options = flag_in(task) if "`--" in task["advice"] else {}
        stays = bool(options) or cause.startswith("copies")
        site.pages = planted.pages(causes if stays else set(causes) - {cause}, canonical=[cause])
        after = quick_crawl(site, **OPTIONS, **options).summary
        yield place, task["findings"], sum(before["finding_counts"].values()) - sum(after["finding_counts"].values())


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_three_planted_causes_come_first_and_their_edits_remove_what_was_promised(seed, serve, quick_crawl):
    every = Random(1).sample(list(CAUSES), len(CAUSES))
    causes = (every * 2)[3 * seed : 3 * seed + 3]
    found = list(promises(seed, causes, serve, quick_crawl))
    assert {place for place, _, _ in found} == {0, 1, 2}
    for _, promised, removed in found:
        assert promised == pytest.approx(removed, rel=0.1)


@pytest.fixture
def folder_crawl(tmp_path):
    """Crawls files, with a home page that links to each."""

    def crawl(files, more="", **options):
        for name, text in (files | {"index.html": page("The home page", links(*files) + more)}).items():
            (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "site" / name).write_text(text)
        return Run(
            tmp_path / "out", crawlkit.crawl(folder=tmp_path / "site", out=tmp_path / "out", **options).exit_code
        )

    return crawl


def test_copies_take_with_them_the_findings_about_their_content(folder_crawl):
    files = {f"{folder}{name}.html": page(name) for folder in ("", "print/") for name in NAMES}
    run = folder_crawl(files, checks="duplicate_content,duplicate_title,missing_lang,thin_content")
    copies, language, thin = sorted(run.summary["tasks"], key=lambda task: task["title"])
    assert (copies["title"], copies["findings"], copies["pages"]) == ("Pages have copies under `/print/`", 36, 12)
    assert copies["kinds"] == ["duplicate_title", "duplicate_content", "missing_lang", "thin_content"]
    assert "`/print/heron.html` should name `/heron.html`" in copies["advice"]
    assert (language["findings"], thin["findings"]) == (13, 7)


def test_a_moved_folder_takes_in_its_orphans_and_goes_before_a_missing_anchor(folder_crawl, tmp_path):
    (tmp_path / "site/new").mkdir(parents=True)
    for name in NAMES:
        (tmp_path / f"site/new/{name}.html").write_text(page(name))
    files = {f"{number}.html": page(number, '<a href="/#lost">Top</a>') for number in range(8)}
    run = folder_crawl(files, links(*(f"/old/{name}.html" for name in NAMES)))
    moved, anchor = run.summary["tasks"]
    assert (moved["title"], moved["kinds"]) == ("What was under `/old/` has moved to `/new/`", ["broken", "orphan"])
    assert moved["findings"] == 12 and moved["advice"].endswith("One of the links is on `/`, line 8")
    assert anchor["kinds"] == ["missing_anchor"]


def test_pages_that_one_translation_lacks_have_not_moved(folder_crawl):
    files = {f"en/{name}.html": page(name) for name in NAMES} | {f"da/{name}.html": page(name) for name in NAMES[:2]}
    assert titles(folder_crawl(files, links(*(f"/da/{name}.html" for name in NAMES)))) == ["Broken links"]


def test_a_template_does_not_promise_a_page_that_has_the_fault_by_itself_too(folder_crawl):
    logo = '<header><img src="/0.html"></header>'
    files = {f"{number}.html": logo + page(number, '<img src="/1.html">' * (number == 5)) for number in range(6)}
    tasks = folder_crawl(files, checks="missing_alt", skip_checks="broken").summary["tasks"]
    assert [(task["title"], task["findings"]) for task in tasks] == [
        ("Images without alt text in the header", 5),
        ("Images without alt text", 1),
    ]


def test_a_section_s_template_is_named(folder_crawl):
    canonical = '<link rel="canonical" href="https://staging.test/{}">'
    files = {f"blog/{name}.html": page(name, head=canonical.format(name)) for name in NAMES}
    files |= {f"shop/{name}.html": page(name) for name in NAMES}
    files |= {f"help/{name}.html": page(name, "<h1>Help</h1>") for name in NAMES}
    assert titles(folder_crawl(files, "<h1>Home</h1>", checks="foreign_canonical,missing_h1")) == [
        "Canonicals on another site: one fault on many pages",
        "The template of `/shop/` lacks a main heading",
    ]


def test_redirect_rules_and_url_patterns(serve, quick_crawl):
    pages = {f"/new/{name}": page(name) for name in [*NAMES, ""]}
    pages |= {f"/old/{name}": redirect(f"/new/{name}", 302) for name in [*NAMES, ""]}
    pages |= {f"/was/{name}": redirect(f"/lost/{name}") for name in NAMES[:5]}
    pages |= {f"/loop/{name}": redirect(f"/loop/{name}") for name in NAMES[:4]}
    pages |= {f"/my/{name}": redirect(f"/login?next=/my/{name}", 302) for name in NAMES[:3]}
    pages |= {f"/w?title=Out&to={name}": Reply(status=500) for name in NAMES}
    pages |= {"/w?title=Heron": page("wiki"), "/item?id=1": page("item")}
    dead = [f"/item?id={number}" for number in (2, 3, 4)] + [f"/files/{name}.pdf" for name in "abc"]
    site = serve(pages | {"/": links(*pages, *dead), "/login?*": page("login")})
    tasks = quick_crawl(site, checks="temporary_redirect", retries=0).summary["tasks"]
    assert [(task["title"], task["findings"]) for task in tasks] == [
        ("URLs under `/was/` redirect to `/lost/`, where there is no page", 10),
        ("URLs like `/w?title=Out&to=*` are dead: `HTTP 500 Internal Server Error`", 6),
        ("Redirects under `/loop/` never end", 4),
        ("URLs like `/files/*` are dead: `HTTP 404 Not Found`", 3),
        ("Broken links", 3),
        ("URLs under `/old/` redirect to `/new/`", 14),
        ("Several URLs redirect to `/login`", 6),
    ]


def test_a_host_is_down_only_if_none_of_its_urls_works(serve, quick_crawl):
    down = serve({"/*": Reply(status=502)})
    partly = serve({"/*": Reply(status=502), "/fine": "Fine"})
    site = serve({"/": links(down / "a", down / "b", partly / "a", partly / "b", partly / "fine")})
    run = quick_crawl(site, check_external=True, retries=0)
    assert titles(run) == [f"The host `{down.url.removeprefix('http://')}` is down", "Broken links"]


def test_every_output_leads_with_the_same_tasks_and_a_site_s_text_stays_text(cli, tmp_path):
    title = "` <b>@all</b> `"
    for name in NAMES:
        (tmp_path / f"{name}.html").write_text(page(name, title=title) + '<footer><a href="/gone">Terms</a></footer>')
    (tmp_path / "index.html").write_text(links(*(f"{name}.html" for name in NAMES)))
    out = tmp_path / "out"
    terminal = cli("crawl", "--folder", tmp_path, "--out", out, "--checks", "content,duplicate_title").out
    first = titles(Run(out, 0))[:5]
    assert first[0] == "Broken links in the footer" and "Many pages have the title `' <b>@all</b> '`" in first
    assert re.findall(r"(?m)^  \d\. (.*): \d+ finding", terminal) == first
    assert terminal.index("Tasks") < terminal.index("broken: 1")
    markdown = cli("report", out, "--format", "markdown", "--output", "-").out
    assert re.findall(r"(?m)^\d\. \*\*(.*)\*\*", markdown) == first
    cli("report", out, "--format", "xlsx", "--output", tmp_path / "a.xlsx")
    sheet = load_workbook(tmp_path / "a.xlsx")["Summary"]
    assert [row[2].value for row in sheet[sheet.auto_filter.ref][1:6]] == first


@pytest.mark.parametrize(
    ("before", "after", "rule"),
    [
        ("http://a.test/x/y", "https://a.test/x/y/", ("start", "http://a.test/", "https://a.test/")),
        ("http://a.test/", "http://www.a.test/", ("start", "http://a.test/", "http://www.a.test/")),
        ("http://a.test/x/y", "http://a.test/v2/x/y", ("start", "http://a.test/", "http://a.test/v2/")),
        ("http://a.test/y.html", "http://a.test/y", ("ending", ".html", "")),
        ("http://a.test/y/index.html", "http://a.test/y/", ("ending", "/index.html", "/")),
        ("http://a.test/Y", "http://a.test/y", ("case", "", "")),
        ("http://a.test/y?a=1", "http://a.test/y?b=1", None),
        ("http://a.test/x", "http://a.test/y", None),
    ],
)
def test_the_rule_between_two_urls(before, after, rule):
    assert rewrite_between(before, after) == rule


def test_a_site_that_needs_scripts_is_told_to_render_and_not_to_accept(serve, quick_crawl):
    site = serve({"/": '<title>App</title><div id="root"></div><script src="/app.js"></script>', "/app.js": ""})
    [task] = [task for task in quick_crawl(site).summary["tasks"] if "unverified" in task["kinds"]]
    assert (task["title"], task["findings"]) == ("The site shows nothing without scripts", 1)
    assert "`--render`" in task["advice"]
