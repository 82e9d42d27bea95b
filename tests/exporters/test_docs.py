"""The SQL recipes in the docs are run as they are written."""

import re
import sqlite3
from contextlib import closing

import pytest

from crawlkit.checks.kinds import KINDS
from crawlkit.checks.reference import with_table
from tests.support import runs
from tests.support.site import links

DOCS = runs.ROOT / "docs"
SQL = (DOCS / "sql.md").read_text()
VIEWS = dict(re.findall(r"(?m)^\| `(\w+)` \|.*\| (`.*) \|$", SQL))
RECIPES = dict(re.findall(r"(?ms)^### (.*?)\n(.*?)(?=^##|\Z)", SQL))
SITE = "https://example.com"
FILES = {
    "index.html": links("/about", "/About"),
    "about.html": links("/about/team", "/gone", "/gone", "/"),
    "about/team.html": '<p class="price">Now $4.50</p>\n<a href="/about">Back</a>',
}
ANSWERS = {
    "The pages with the most dead links": [(f"{SITE}/about", 2), (f"{SITE}/", 1)],
    "Links to correct, with their replacements": [(f"{SITE}/", 2, "/About", f"{SITE}/about")],
    "Who links to a page": [(f"{SITE}/", 1, "/about"), (f"{SITE}/about/team", 2, "Back")],
    "A scraped field": [(f"{SITE}/about/team", 4.5)],
}


@pytest.fixture
def public(tmp_path):
    (tmp_path / "public" / "about").mkdir(parents=True)
    for name, body in FILES.items():
        (tmp_path / "public" / name).write_text(body)
    return tmp_path / "public"


@pytest.fixture
def database(public, quick_crawl):
    run = quick_crawl(SITE, folder=public, extract={"price": "float:.price"})
    with closing(sqlite3.connect(run.out / "crawl.db")) as connection:
        yield connection


def test_every_recipe_gives_the_right_answer(database):
    queries = {title: re.search(r"(?s)```sql\n(.*?)```", text)[1] for title, text in RECIPES.items()}
    answers = {title: database.execute(query).fetchall() for title, query in queries.items()}
    assert len(queries) == SQL.count("```sql")
    assert answers == ANSWERS


def test_the_views_have_the_documented_columns(database):
    views = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'view'")]
    assert {view: re.findall(r"\w+", columns) for view, columns in VIEWS.items()} == {
        view: [column[0] for column in database.execute(f"SELECT * FROM {view}").description] for view in views
    }


def test_the_table_of_kinds_is_up_to_date():
    page = (DOCS / "findings.md").read_text()
    assert with_table(page) == page, "run: python -m crawlkit.checks.reference docs/findings.md"
    assert all(f"\n| `{kind}` |" in page for kind in KINDS)
