"""content.jsonl, changes.jsonl, llms.txt and llms-full.txt, and the changes as the report shows them."""

import re
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from itertools import groupby
from operator import itemgetter
from typing import Any, BinaryIO

from crawlkit import urls
from crawlkit.content.template import folders_of
from crawlkit.content.texts import Texts
from crawlkit.errors import OptionError
from crawlkit.exporters.escaping import clipped
from crawlkit.exporters.jsonl import json_line
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.scratch import in_order
from crawlkit.text import printable

_MARKDOWN_SIGN = re.compile(r"[\\\[\]<>`*_]")
_CHANGES_IN_THE_REPORT = 5000
_CHARACTERS_IN_THE_REPORT = 4_000_000  # of changed lines
_LONGEST_LINE = 2000


def write_content(source: StoredCrawl, file: BinaryIO) -> None:
    for page in Texts(source.database).published():
        digest = sha256(page.markdown.encode()).hexdigest()
        file.write(json_line({"url": page.url, "title": page.title, "markdown": page.markdown, "hash": digest}))


def write_changes(source: StoredCrawl, file: BinaryIO) -> None:
    for url, change, old_url in source.database.execute("SELECT url, change, old_url FROM page_change ORDER BY 1, 3"):
        file.write(json_line({"url": url, "change": change, "old_url": old_url}))


def changes_for_the_report(source: StoredCrawl) -> dict[str, Any]:
    """Count the changes, and list as many as fit: URL, change, old URL, changed lines, and how many those are."""
    database = source.database
    query = "SELECT url, change, old_url, lines, line_count FROM page_change ORDER BY change, url, old_url LIMIT ?"
    room = _CHARACTERS_IN_THE_REPORT
    pages = []
    for url, change, old_url, text, count in database.execute(query, (_CHANGES_IN_THE_REPORT,)):
        lines = [clipped(line, _LONGEST_LINE) for line in text.split("\n")] if text and room > 0 else []
        room -= sum(map(len, lines))
        pages.append([url, change, old_url, lines, count])
    return {"counts": dict(database.execute("SELECT change, count(*) FROM page_change GROUP BY 1")), "pages": pages}


def write_llms(source: StoredCrawl, file: BinaryIO) -> None:
    """Write the site's name and a list of its pages, with a heading for each top folder."""
    file.write(_head(source).encode())
    for (_, name), entries in groupby(in_order(_entries(source), keys=2), itemgetter(0, 1)):
        file.write(f"\n## {_text(name)}\n\n".encode())
        file.writelines(f"{line}\n".encode() for _, _, line in entries)


def write_llms_full(source: StoredCrawl, file: BinaryIO) -> None:
    """Write the site's name and the text of every page."""
    file.write(_head(source).encode())
    for page in Texts(source.database).published():
        heading = f"# {_text(page.title or page.url)}"
        has_heading = page.markdown.startswith("# ")
        heading, _, text = page.markdown.partition("\n\n") if has_heading else (heading, "", page.markdown)
        file.write(f"\n---\n\n{heading}\n\nSource: <{page.url}>\n\n{text}\n".encode())


def _head(source: StoredCrawl) -> str:
    """Name and describe the site as its start page does."""
    if not source.options.content:
        raise OptionError("--format llms: this crawl did not store the text of its pages; crawl again with --content")
    query = "SELECT title, description FROM url JOIN answer ON url_id = id WHERE url = ?"
    title, description = source.database.execute(query, (source.home_url,)).fetchone() or (None, None)
    summary = f"\n> {_text(description)}\n" if description else ""
    return f"# {_text(title or urls.site(source.home_url))}\n{summary}"


def _entries(source: StoredCrawl) -> Iterator[tuple[bool, str, str]]:
    """Yield each page's line, after its heading's name and whether that is a folder's."""
    query = """SELECT url, title, description FROM url CROSS JOIN page_text t ON t.url_id = id
               CROSS JOIN answer a ON a.url_id = id CROSS JOIN reach r ON r.url_id = id WHERE publish ORDER BY url"""
    home = folders_of(source.home_url)
    sizes = Counter(_folder_of(url, home) for url, _, _ in source.database.execute(query))
    for url, title, description in source.database.execute(query):
        folder = _folder_of(url, home)
        is_listed_apart = bool(folder) and sizes[folder] > 1
        target = url.replace("(", "%28").replace(")", "%29")
        note = f": {_text(description)}" if description else ""
        yield is_listed_apart, folder if is_listed_apart else "Pages", f"- [{_text(title or url)}]({target}){note}"


def _folder_of(url: str, home: list[str]) -> str:
    """Name the first folder in which a page's path leaves that of the start page, or its host if that is another."""
    section = next((section for section in folders_of(url) if section not in home), "")
    return section.rstrip("/").rpartition("/")[2]


def _text(text: str) -> str:
    """Keep text from a site text in Markdown."""
    return _MARKDOWN_SIGN.sub(r"\\\g<0>", printable(text))
