"""Whether a fast crawl was also a right one."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from harness.servers import ORIGIN, Traffic

OUTPUTS = ("crawl.db", "graph.json", "summary.json", "sitemap.xml", "findings.jsonl", "pages.jsonl", "report.html")
_EXAMPLES = 5
_SITEMAP = "{http://www.sitemaps.org/schemas/sitemap/0.9}"


def missing_outputs(out: Path, but: str = "") -> list[str]:
    return [f"{name} was not written" for name in OUTPUTS if name != but and not (out / name).is_file()]


def against_truth(out: Path, truth_file: Path) -> list[str]:
    """Where graph.json and findings.jsonl depart from what make_site.py wrote down."""
    truth = json.loads(truth_file.read_bytes())
    graph = json.loads((out / "graph.json").read_bytes())
    resources = graph["resources"]
    findings = [json.loads(line) for line in (out / "findings.jsonl").read_bytes().splitlines()]
    broken = {ORIGIN + path: [ORIGIN + source] for path, source in truth["broken"].items()}
    pairs = {
        "pages": (sum(resource["status_code"] == 200 for resource in resources), truth["pages"]),
        "link_count": (graph["link_count"], truth["links"]),
        "links": (sum(len(resource["refers_to"]) for resource in resources), truth["links"]),
        "depths": (dict(Counter(str(resource["depth"]) for resource in resources)), truth["urls_per_depth"]),
        "dead resources": ({r["url"]: r["refered_by"] for r in resources if r["status_code"] != 200}, broken),
        "broken links": (
            {f["url"]: [place["url"] for place in f["found_on"]] for f in findings if f["kind"] == "broken"},
            broken,
        ),
    }
    return [
        f"{name}: {found!s:.200} where truth.json has {expected!s:.200}"
        for name, (found, expected) in pairs.items()
        if found != expected
    ]


def lychee_checked_nothing(output: Path) -> list[str]:
    """It has one exit code for broken links and for bad usage, so its summary has to show that it ran."""
    return [] if re.search(r"\b[1-9]\d* OK\b", output.read_text(errors="replace")) else ["it found no working link"]


def differences(traffic: Traffic, reference: Traffic) -> dict[str, Any]:
    """How a tool's requests differ from crawlkit's: a count and a few examples of each kind that occurs."""
    pages, wanted = traffic.pages(), reference.pages()
    known = {(method, path) for method, path, _ in reference.requests}
    kinds = {
        "missed pages": sorted(wanted - pages),
        "further pages": sorted(pages - wanted),
        "other requests": sorted(
            f"{method} {path}"
            for method, path, _ in traffic.requests
            if (method, path) not in known and not (method == "GET" and path in pages)
        ),
        "repeated requests": sorted(
            f"{method} {path}" for (method, path, _), count in traffic.requests.items() for _ in range(count - 1)
        ),
    }
    return {
        kind: {"count": len(found), "examples": list(dict.fromkeys(found))[:_EXAMPLES]}
        for kind, found in kinds.items()
        if found
    }


def each_once(what: str, found: Iterable[str], expected: set[str]) -> list[str]:
    counts = Counter(found)
    faults = {
        "missing": expected - counts.keys(),
        "unexpected": counts.keys() - expected,
        "repeated": {url for url, count in counts.items() if count > 1},
    }
    return [f"{what}: {len(urls):,} {fault}, such as {min(urls)}" for fault, urls in faults.items() if urls]


def sitemap_urls(file: Path) -> Iterator[str]:
    """What a sitemap lists or, for an index, what its parts do."""
    for _, entry in etree.iterparse(file, tag=(f"{_SITEMAP}url", f"{_SITEMAP}sitemap")):
        location = entry.findtext(f"{_SITEMAP}loc", "")
        if entry.tag == f"{_SITEMAP}sitemap":
            yield from sitemap_urls(file.with_name(location.rpartition("/")[2]))
        else:
            yield location
        entry.clear()
