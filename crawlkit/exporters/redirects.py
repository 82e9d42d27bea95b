"""redirects.csv: one row a chain, and for a migration check one for every URL that has an expected target."""

import itertools
from collections.abc import Iterator
from typing import Any, BinaryIO

from crawlkit.exporters.escaping import CsvWriter
from crawlkit.exporters.source import StoredCrawl
from crawlkit.store.reader import CrawlReader, StoredResponse
from crawlkit.store.topology import Topology, zeros
from crawlkit.urls.link import NO_TARGET, REDIRECT

COLUMNS = ("source", "hops", "statuses", "final_url", "final_status", "via", "note")
MIGRATION_COLUMNS = ("expected", "met")


def write(source: StoredCrawl, file: BinaryIO) -> None:
    topology = source.results.topology
    reader = CrawlReader(source.database)
    expected = dict(source.database.execute("SELECT url_id, expected FROM start WHERE expected NOTNULL"))
    writer = CsvWriter(file)
    writer.writerow(COLUMNS + MIGRATION_COLUMNS if expected else COLUMNS)
    if not topology.redirects and not expected:
        return
    has_row = zeros(topology.url_count + 1, "B")
    for url_id in itertools.chain(_first_urls(topology), expected):
        has_row[url_id] = 1
    for url_id in filter(has_row.__getitem__, topology.by_url):
        ids, loops = topology.chain(url_id)
        chain = list(map(reader.response, ids))
        row = _row(chain, loops)
        if ids[-1] in topology.redirects and not loops:
            row[-1] = "the chain goes on"
        elif url_id in expected and not loops:
            row[-1] = "; ".join(filter(None, [row[-1], *_weaknesses(chain)]))
        if expected:
            row += [expected.get(url_id), _met(chain[-1], expected.get(url_id))]
        writer.writerow(row)


def _first_urls(topology: Topology) -> Iterator[int]:
    """Yield the redirects that a start URL, a link or a sitemap entry leads to."""
    yield from (url_id for url_id in topology.starts if url_id in topology.redirects)
    for target, flags in zip(topology.link_target, topology.link_flags, strict=True):
        if target in topology.redirects and not flags & (REDIRECT | NO_TARGET):
            yield target


def _row(chain: list[StoredResponse], loops: bool) -> list[Any]:
    first, last = chain[0], chain[-1]
    hops = chain[:-1] if loops else chain  # a loop ends with a URL that it has had
    statuses = [hop.status for hop in hops if hop.status is not None]
    shown = statuses[0] if len(statuses) == 1 else " ".join(map(str, statuses))  # a lone -1 is a number
    row = [first.url, len(chain) - 1, shown]
    via = " ".join(hop.url for hop in chain[1:-1])
    if loops:
        return [*row, None, None, via, f"redirect loop, back to {last.url}"]
    note = last.describe() if last.status is None or last.error else None
    return [*row, last.url, last.status, via, note]


def _weaknesses(chain: list[StoredResponse]) -> Iterator[str]:
    """Say what keeps a move from passing the old URL's place in search on to the new one."""
    if temporary := sorted({hop.status for hop in chain[:-1] if hop.status in (302, 303, 307)}):
        yield f"temporary redirect ({', '.join(map(str, temporary))})"
    if len(chain) > 2:
        yield f"chain of {len(chain) - 1} redirects"
    if chain[-1].noindex:
        yield "ends at a noindex page"


def _met(last: StoredResponse, expected: str | None) -> bool | None:
    """Tell whether a chain ends as expected. None if nothing is, or if the crawl stopped before it could tell."""
    if expected is None or (last.status is None and not last.skipped):
        return None
    return (last.url, last.status) == (expected, 200)
