"""Which URLs belong to the site that is crawled."""

import re
from collections.abc import Iterable, Mapping

from ada_url import idna_to_unicode

from crawlkit.core import urls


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
    ) -> None:
        self._starts = list(starts)
        self._subdomains = subdomains
        self._regex = re.compile(domain_regex) if domain_regex else None
        self._stay_under = stay_under
        self._domains = tuple("." + domain.lower() for domain in domains)  # Scrapy's `allowed_domains`
        self.moved = dict(moved or {})  # start URL -> where its redirects end
        self._index()

    def __contains__(self, url: str) -> bool:
        site = urls.site(url)
        folders = self._folders.get(site)
        if self._stay_under and folders and not urls.path(url).startswith(folders):
            return False
        if self._regex:
            host = urls.split_site(site)[0]
            return bool(self._regex.search(host) or self._regex.search(idna_to_unicode(host)))
        if folders is not None or ("." + site).endswith(self._suffixes + self._domains):
            return True
        return bool(self._domains) and ("." + urls.split_site(site)[0]).endswith(self._domains)

    def move(self, start: str, end: str) -> bool:
        """Take in the place where a start URL's redirects end. Returns whether its host is a new one."""
        is_new = urls.site(end) not in self._folders
        self.moved[start] = end
        self._index()
        return is_new

    def _index(self) -> None:
        folders: dict[str, set[str]] = {}
        for start in self._starts:
            end = self.moved.get(start, start)
            for url in (end,) if urls.site(end) == urls.site(start) else (start, end):
                folders.setdefault(urls.site(url), set()).add(urls.path(urls.folder(url)))
        self._folders = {site: tuple(paths) for site, paths in folders.items()}
        self._suffixes = tuple("." + _without_www(site) for site in folders) if self._subdomains else ()


def _without_www(site: str) -> str:
    bare = site.removeprefix("www.")
    return bare if "." in bare else site  # "www.test" must not open up all of ".test"
