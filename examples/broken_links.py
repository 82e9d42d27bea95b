"""List the broken links, and the line of each page that holds one."""

from pathlib import Path

import crawlkit

result = crawlkit.crawl(folder=Path(__file__).parent / "site")
for finding in result.findings:
    if finding.kind == "broken":
        print(finding.url)
        for place in finding.found_on:
            print(f"  on {place.url}, line {place.line}")
