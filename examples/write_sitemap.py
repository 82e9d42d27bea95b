"""Write the sitemap of a built site, for the address where it will be published."""

from pathlib import Path

import crawlkit

result = crawlkit.crawl(
    "https://seeds.example/", folder=Path(__file__).parent / "site", sitemap_tags="priority 0.8 /guides/"
)
for file in result.write_sitemap("sitemap.xml"):
    print(file.read_text())
