"""What every check works from, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from crawlkit.links.scope import Scope
from crawlkit.options import Options
from crawlkit.store.database import Database
from crawlkit.store.evidence import Answer, Evidence
from crawlkit.store.topology import Topology
from crawlkit.store.walk import Walk
from crawlkit.text import status_text


@dataclass(slots=True)
class Draft:
    """A finding whose referrers are yet to be looked up: all links to `targets`, and the links in `forms`."""

    kind: str
    url: str
    message: str
    internal: bool = True
    targets: Sequence[int] = ()
    forms: Sequence[int] = ()
    only_on_https: bool = False
    index_id: int | None = None  # the sitemap index that names `url`
    suggestion: str | None = None


class CheckContext:
    def __init__(self, database: Database, topology: Topology, options: Options) -> None:
        self.database = database
        self.topology = topology
        self.options = options
        self.evidence = Evidence(database)
        self.walk = Walk(topology)

    @cached_property
    def scope(self) -> Scope:
        starts = map(self.topology.url, self.topology.starts)
        return scope_of(self.options, list(starts), self.database.get("moved"), self.database.get("domains", ()))

    @cached_property
    def redirected_from(self) -> dict[int, list[int]]:
        """The end of each chain -> the URLs that redirect to it, directly or not."""
        sources: dict[int, list[int]] = {}
        for url_id in self.topology.redirects:
            chain, loops = self.topology.chain(url_id)
            if not loops:
                sources.setdefault(chain[-1], []).append(url_id)
        return sources

    def ways_to(self, url_id: int) -> list[int]:
        """The URLs that end at this one. A page that links to any of them is the page to edit."""
        return [url_id, *self.redirected_from.get(url_id, ())]


def scope_of(options: Options, starts: list[str], moved: dict[str, str] | None, domains: Sequence[str] = ()) -> Scope:
    return Scope(
        starts,
        subdomains=options.subdomains,
        domain_regex=options.domain_regex,
        stay_under=options.stay_under,
        moved=moved,
        domains=domains,
    )


def describe(answer: Answer) -> str:
    """How a URL answered, in a few words."""
    if answer.status is None:
        return f"not requested: {answer.skipped or 'pending'}"
    return answer.error or status_text(answer.status)
