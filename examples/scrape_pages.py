"""Scrape each page as it arrives."""

from pathlib import Path

import crawlkit


def show(page: crawlkit.Page) -> None:
    if page.scraper.exists(".price"):
        print(page.scraper.text("h1"), "starts with a deposit of", page.scraper.float(".price"))


crawlkit.crawl(folder=Path(__file__).parent / "site", on_page=show)
