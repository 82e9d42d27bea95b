"""Exit with 1 if the site has a broken link, as a step of a build."""

import sys
from pathlib import Path

import crawlkit

result = crawlkit.crawl(folder=Path(__file__).parent / "site", fail_on="broken")
print(result.finding_counts.get("broken", 0), "broken links")
sys.exit(result.exit_code)
