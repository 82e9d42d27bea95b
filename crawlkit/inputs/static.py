"""The `folder` option: a built site, served as Netlify, Vercel, Cloudflare Pages or GitHub Pages would serve it."""

import os
import re
from collections.abc import Callable, Container, Iterator
from functools import cached_property
from pathlib import Path

from crawlkit import urls
from crawlkit.inputs.file_types import is_html
from crawlkit.inputs.host import (
    NOT_A_FILE,
    SECONDS_FOR_A_BYTE,
    SECONDS_FOR_A_PAGE,
    Entry,
    FileHost,
    Served,
    size_of,
    sum_exceeds,
)
from crawlkit.inputs.host_files import rules_files
from crawlkit.inputs.host_paths import is_hosts_own, source_image
from crawlkit.inputs.project_files import is_apple_double, is_junction
from crawlkit.inputs.redirects import RedirectRule, RedirectRules
from crawlkit.urls.link import Link
from crawlkit.urls.outcomes import REDIRECT_STATUSES

_INDEXES = ("index.html", "index.htm")
_NOT_FOUND_PAGE = re.compile(r"/404(?:\.html?|/(?:index\.html?)?)?$")


class StaticHost(FileHost):
    """Serves a folder, with its index pages, its pages without `.html`, and the rules for its host."""

    def __init__(self, root: Path, url: str) -> None:
        super().__init__(root, url)
        redirects = self._child(self.root, "_redirects")
        self._rules_files, notices = rules_files(self.root, Path(redirects) if redirects else None, self.base)
        self.notices += notices
        self._redirects = RedirectRules(self._rules_files)
        self._functions = [re.compile(f"{path}/?") for file in self._rules_files for path in file.functions]
        self._needs_no_slash = any(file.needs_no_slash for file in self._rules_files)
        self._has_clean_urls = any(file.has_clean_urls for file in self._rules_files)

    def lookup(self, url: str) -> Served:
        file, is_folder = self._locate(url)
        if not file and self._runs_on_the_host(url):
            return self._hosts_answer(url)
        if found := self._redirects.match(url, only_forced=bool(file or (is_folder and self._file_at(url)))):
            return self._obey(*found)
        if is_folder and self._needs_no_slash:
            file = self._file_at(url)
        elif is_folder:
            bare, mark, query = url.partition("?")
            return Served(301, location=f"{bare}/{mark}{query}")
        return Served(200, file) if file else Served(404)

    def file_for(self, url: str) -> Path | None:
        try:
            file = self.lookup(url.partition("#")[0]).file
        except OSError:
            return None
        return file and Path(file)

    def html_pages(self, but: Container[str] = ()) -> Iterator[tuple[Path, str]]:
        pages = []
        for url, file in self._files(is_html, but):
            for spelling in self._spellings(url, file):
                if self.file_for(spelling) == file:
                    pages.append((file, spelling))
                    break
        return iter(sorted(pages, key=lambda page: page[1]))

    def other_urls(self) -> Iterator[str]:
        return filter(self.file_for, (url for url, _ in self._files(lambda name: not is_html(name))))

    def takes_longer_than(self, seconds: float) -> bool:
        pages = (folder / name for folder, names in self._folders() for name in filter(is_html, names))
        return sum_exceeds((SECONDS_FOR_A_PAGE + SECONDS_FOR_A_BYTE * size_of(page) for page in pages), seconds)

    def needs_no_link(self, url: str) -> bool:
        return self.is_not_found_page(url) or self.file_for(url) in self._shown_by_rules

    def is_not_found_page(self, url: str) -> bool:
        return bool(_NOT_FOUND_PAGE.search(urls.path(url)))

    def is_rewritten(self, url: str) -> bool:
        return self.file_for(url) != self._path_at(url)

    def rule_links(self) -> dict[str, list[Link]]:
        links: dict[str, list[Link]] = {}
        for file in self._rules_files:
            for rule in file.rules:
                if rule.written and self._has_a_target_to_check(rule):
                    source, target = rule.written
                    url, fragment = urls.resolve(rule.fixed_target())
                    link = Link(url, source, file.name, rule.line, target, fragment=fragment)
                    links.setdefault(self.base + file.name, []).append(link)
        return links

    def _spellings(self, url: str, file: Path) -> Iterator[str]:
        """Yield the URLs that may serve a page, the most usual first. Vercel redirects all but one of them."""
        if file.name in _INDEXES:
            yield urls.folder(url)
            yield urls.folder(url).removesuffix("/")
        yield url
        if self._has_clean_urls:
            yield url.removesuffix(".html")
            yield url.removesuffix(".html") + "/"

    def _has_a_target_to_check(self, rule: RedirectRule) -> bool:
        target = rule.fixed_target()
        if self._runs_on_the_host(rule.target) or (rule.has_placeholders() and self._may_lead_somewhere(target)):
            return False
        return rule.status == 200 or rule.status in REDIRECT_STATUSES

    def _may_lead_somewhere(self, folder_url: str) -> bool:
        """Judge a target with placeholders by the folder that its fixed part names."""
        names = self._inside(folder_url)
        return names is None or bool(self._entry(names)) or self._redirects.reach_into(folder_url)

    @cached_property
    def _shown_by_rules(self) -> set[Path]:
        rules = (rule for rule in self._redirects.rules if rule.status not in REDIRECT_STATUSES)
        return {file for rule in rules if (file := self._path_at(rule.target))}

    def _obey(self, rule: RedirectRule, target: str) -> Served:
        if rule.status in REDIRECT_STATUSES:
            return Served(rule.status, location=target)
        if rule.status != 200:
            return Served(rule.status)
        if not self.serves(target):  # the host would be a proxy for that site
            return Served(307, location=target)
        if file := self._file_at(target):
            return Served(200, file)
        return self._hosts_answer(target) if self._runs_on_the_host(target) else Served(404)

    def _runs_on_the_host(self, url: str) -> bool:
        path = urls.path(url)
        return is_hosts_own(path) or any(function.fullmatch(path) for function in self._functions)

    def _hosts_answer(self, url: str) -> Served:
        """Answer for one of the host's own paths, of which only the source of a scaled image can be checked."""
        image = source_image(url)
        if not image or self._inside(image) is None or self._runs_on_the_host(image) or self._file_at(image):
            return Served(NOT_A_FILE)
        found = self._redirects.match(image, only_forced=False)
        return Served(NOT_A_FILE if found and found[0].status < 400 else 404)

    def _files(self, is_wanted: Callable[[str], bool], but: Container[str] = ()) -> Iterator[tuple[str, Path]]:
        """Yield the wanted files with their URLs."""
        for folder, names in self._folders():
            start = "".join(f"{part}/" for part in folder.relative_to(self.root).parts)
            for name in filter(is_wanted, names):
                if (url := self.url_of(start + name)) not in but:
                    yield url, folder / name

    def _folders(self) -> Iterator[tuple[Path, list[str]]]:
        """Yield each folder with the names of its files.

        Links to folders are not entered: their files have their own names.
        """
        for parent, below, names in os.walk(self.root):
            folder = Path(parent)
            below[:] = [name for name in below if not is_junction(folder / name)]
            yield folder, [name for name in names if not is_apple_double(name)]

    def _path_at(self, url: str) -> Path | None:
        file = self._file_at(url)
        return file and Path(file)

    def _file_at(self, url: str) -> Entry | None:
        """Return the file for a URL, with or without a folder's final slash, and whatever the rules say."""
        file, is_folder = self._locate(url)
        return self._locate(re.split("[?#]", url)[0] + "/")[0] if is_folder else file

    def _locate(self, url: str) -> tuple[Entry | None, bool]:
        """Return the file for a URL, or else whether it names a folder and lacks the final slash."""
        names = self._inside(url)
        if not names:
            return None, names is not None
        entry = self._entry(names)
        is_folder = bool(entry and entry.is_dir())
        index = self._first_file(names, _INDEXES) if is_folder else None
        if not names[-1]:
            if self._has_clean_urls and not index and names[:-1]:
                return self._first_file(names[:-2], (names[-2] + ".html",)), False
            return index, False
        if entry and entry.is_file():
            return entry, False
        page = None if index else self._first_file(names[:-1], (names[-1] + ".html",))
        return page, is_folder and not page

    def _first_file(self, folder: list[str], names: tuple[str, ...]) -> Entry | None:
        entries = (self._entry([*folder, name]) for name in names)
        return next((entry for entry in entries if entry and entry.is_file()), None)
