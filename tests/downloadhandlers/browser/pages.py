"""Pieces of pages whose links exist only once their scripts have run."""

import sqlite3
from contextlib import closing

ADD = "const add = (href, to = document.body) => to.append(Object.assign(document.createElement('a'), {href}));"


def scripted(script, before=""):
    """A page that runs `script`, which may call `add(href)`."""
    return f"<!doctype html><body>{before}<script>{ADD}{script}</script>"


def targets(run, site, path="/"):
    return {url.removeprefix(site.url) for url in run.resources[site / path]["refers_to"]}


def notices(run):
    with closing(sqlite3.connect(run.out / "crawl.db")) as database:
        return [message for (message,) in database.execute("SELECT message FROM notice")]
