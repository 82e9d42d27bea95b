"""Reading what a crawl left in its folder."""

import sqlite3
from contextlib import closing

RESULTS = ("graph.json", "findings.jsonl", "pages.jsonl", "redirects.csv", "sitemap.xml")


def query(run, sql):
    with closing(sqlite3.connect(run.out / "crawl.db")) as database:
        return database.execute(sql).fetchall()


def reasons(run, site=None):
    """Skipped URL, or its path on `site`, -> why."""
    rows = query(run, "SELECT url, reason FROM urls WHERE fate = 'skipped'")
    return {url.removeprefix(site.url if site else ""): reason for url, reason in rows}


def results(run):
    """Everything that two crawls of one site must agree on."""
    files = {name: (run.out / name).read_text() for name in RESULTS if (run.out / name).exists()}
    varying = ("started_at", "finished_at", "notices")
    return files | {name: value for name, value in run.summary.items() if name not in varying}


def notices(run):
    return "\n".join(run.summary["notices"])
