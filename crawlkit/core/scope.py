"""A crawl's scope, which grows with its start URLs and where they redirect to."""

from collections.abc import Callable, Iterable

from crawlkit.core.plan import Plan
from crawlkit.options import Affects, affecting
from crawlkit.urls.scope import Scope, scope_of

_SCOPE_OPTIONS = set(affecting(Affects.SCOPE))


class CrawlScope:
    """Says which URLs belong to the site.

    For another project's spider, `allowed_domains` is the whole scope, unless an option takes its place.
    """

    def __init__(self, plan: Plan, allowed_domains: Callable[[], Iterable[str]] = tuple) -> None:
        """`allowed_domains` is asked each time, since a spider may change them as it runs."""
        self._plan = plan
        self._allowed_domains = allowed_domains
        self.starts = dict.fromkeys(plan.starts)
        self.moved = dict(plan.moved)
        self.domains: tuple[str, ...] = ()
        # For a `SiteSpider`, `url` only says where to start.
        scope_options = _SCOPE_OPTIONS if plan.is_site else {"url", *_SCOPE_OPTIONS}
        self._has_options = bool(plan.options.given & scope_options)
        self._reads_domains = plan.is_site or not self._has_options
        self._scope: Scope | None = None

    def __contains__(self, url: str) -> bool:
        return url in (self._scope or self.current())

    @property
    def is_chosen(self) -> bool:
        """Whether the user has set the scope. If not, it is only inferred from the start URLs."""
        return self._has_options or any(self._allowed_domains())

    def current(self, source: str | None = None) -> Scope:
        """Return the scope as it is now.

        `source` stands in for the start URLs where none is known, as when requests come from a shared queue.
        """
        domains = tuple(filter(None, self._allowed_domains())) if self._reads_domains else ()
        if source and not (self.starts or domains):
            return scope_of(self._plan.options, [source], None)
        if self._scope is None or domains != self.domains:
            starts = self.starts if self._plan.is_site or not domains else ()
            self._scope = scope_of(self._plan.options, starts, self.moved, domains)
            self.domains = domains
        return self._scope

    def add_start(self, url: str) -> None:
        self.starts[url] = None
        if self._scope and url not in self._scope:
            self._scope = None

    def move(self, start: str, end: str) -> bool:
        """Take in the place where a start URL's redirects end, and return whether its host is a new one."""
        is_new = (self._plan.is_site or not self.domains) and self.current().move(start, end)
        self.moved[start] = end
        return is_new
