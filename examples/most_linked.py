"""Read a finished crawl from its folder, and rank its pages by how many resources link to them."""

from pathlib import Path

import crawlkit

crawlkit.crawl(folder=Path(__file__).parent / "site", out="crawls/seeds")

resources = crawlkit.load("crawls/seeds").graph["resources"]
pages = [page for page in resources if page["status_code"] == 200 and page["content_type"] == "text/html"]
for page in sorted(pages, key=lambda page: -len(page["refered_by"])):
    print(len(page["refered_by"]), page["url"])
