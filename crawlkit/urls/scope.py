"""Which URLs belong to the site that is crawled."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Protocol

from ada_url import idna_to_unicode

from crawlkit import urls

# A start URL such as /docs or /v1.2, whose folder would be the whole host, stands for itself and what is below it.
_SECTION = re.compile(r"/(?![^/]*\.[A-Za-z]\w*$)[^/]+")


class Scope:
    """The start URLs' hosts and ports, over http and https, as the options widen or narrow them."""

    def __init__(
        self,
        starts: Iterable[str] = (),
        *,
        subdomains: bool = False,
        domain_regex: str | None = None,
        stay_under: bool = False,
        moved: Mapping[str, str] | None = None,
        domains: Iterable[str] = (),
        mount: str | None = None,
    ) -> None:
        self.mount = mount  # where `folder` is published. The rest of that host is another site
        self._subdomains = subdomains
        self._regex = re.compile(domain_regex) if domain_regex else None
        self._stay_under = stay_under
        self._domains = tuple("." + domain.lower() for domain in domains)  # Scrapy's `allowed_domains`
        self.moved = dict(moved or {})  # start URL -> where its redirects end
        self._folders: dict[str, Counter[str]] = {}  # site -> its start folders, and how many starts have each
        self._roots: set[str] = set()  # with `subdomains`, the sites that others may be under
        for start in starts:
            self._count(start, 1)

    def __contains__(self, url: str) -> bool:
        if self.mount and is_outside_mount(url, self.mount):
            return False
        site = urls.site(url)
        folders = self._folders.get(site)
        if self._stay_under and folders and not any(folders[each] for each in _folders_of(url)):
            return False
        if self._regex:
            host = urls.split_site(site)[0]
            return bool(self._regex.search(host) or self._regex.search(idna_to_unicode(host)))
        if folders is not None or self._is_under_a_root(site) or ("." + site).endswith(self._domains):
            return True
        return bool(self._domains) and ("." + urls.split_site(site)[0]).endswith(self._domains)

    def move(self, start: str, end: str) -> bool:
        """Take in the place where a start URL's redirects end. Returns whether its host is a new one."""
        is_new = urls.site(end) not in self._folders
        self._count(start, -1)
        self.moved[start] = end
        self._count(start, 1)
        return is_new

    def _count(self, start: str, change: int) -> None:
        """Add a start URL's folders to the scope, or with a change of -1 take them out."""
        end = self.moved.get(start, start)
        places = [end] if urls.site(end) == urls.site(start) else [start, end]
        for url in places:
            folders = self._folders.setdefault(urls.site(url), Counter())
            path = urls.path(url)
            if _SECTION.fullmatch(urls.path(start)) and _SECTION.fullmatch(path):
                folders[path] += change
                folders[f"{path}/"] += change
            else:
                folders[urls.path(urls.folder(url))] += change
            if self._subdomains:
                self._roots.add(_without_www(urls.site(url)))

    def _is_under_a_root(self, site: str) -> bool:
        while self._roots and site and site not in self._roots:
            site = site.partition(".")[2]
        return site in self._roots


class ScopeOptions(Protocol):
    """The options that a scope depends on."""

    @property
    def subdomains(self) -> bool: ...

    @property
    def domain_regex(self) -> str | None: ...

    @property
    def stay_under(self) -> bool: ...

    @property
    def folder(self) -> str | None: ...


def scope_of(
    options: ScopeOptions, starts: Iterable[str], moved: Mapping[str, str] | None, domains: Iterable[str] = ()
) -> Scope:
    """The scope of a crawl with these options and start URLs."""
    starts = list(starts)
    return Scope(
        starts,
        subdomains=options.subdomains,
        domain_regex=options.domain_regex,
        stay_under=options.stay_under,
        moved=moved,
        domains=domains,
        mount=mount_of(starts[0]) if options.folder and starts else None,
    )


def mount_of(start_url: str) -> str:
    """The URL at which `folder` is published, with its final slash."""
    url = urls.resolve(start_url).url.partition("?")[0]
    return urls.folder(url) if re.search(r"(?i)(?:/|\.(?:html?|xht(?:ml)?))$", url) else url + "/"


def is_outside_mount(url: str, mount: str) -> bool:
    """Whether a URL is on the mount's host, but not below its path."""
    return urls.site(url) == urls.site(mount) and not (urls.path(url) + "/").startswith(urls.path(mount))


def _folders_of(url: str) -> Iterator[str]:
    path = urls.path(url)
    yield from (path[: slash.end()] for slash in re.finditer("/", path))
    yield path  # it may be a section


def _without_www(site: str) -> str:
    bare = site.removeprefix("www.")
    return bare if "." in bare else site  # "www.test" must not open up all of ".test"
