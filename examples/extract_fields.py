"""Scrape with no callback: the fields that `extract` names go into pages.jsonl."""

import json
from pathlib import Path

import crawlkit

result = crawlkit.crawl(folder=Path(__file__).parent / "site", extract={"section": "h2"})
for line in (result.out / "pages.jsonl").read_text(encoding="utf-8").splitlines():
    page = json.loads(line)
    if page["section"]:
        print(f"{page['title']}: {page['section']}")
