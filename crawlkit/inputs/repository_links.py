"""Which links of a repository's file can be judged, and where the host would take them."""

import os
import posixpath
import re
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote

from crawlkit import urls
from crawlkit.inputs.checkout import Checkout
from crawlkit.inputs.file_types import content_type, is_markdown
from crawlkit.inputs.generators import Generator
from crawlkit.inputs.host import FileHost
from crawlkit.inputs.project_files import is_named_in_gitignore
from crawlkit.text.files import read_text
from crawlkit.urls.link import EXEMPT, NO_TARGET, SAME_PAGE, UNCHECKED, UNDEFINED, Link
from crawlkit.urls.outcomes import Reason

_COMPUTED = re.compile(r"\{[{%]|<[%?]|\$\{|%[A-Z_]{3,}%")
_FULL_URL = re.compile(r"[A-Za-z][\w+.-]*:|//")
_EXAMPLE_HOST = re.compile(r"(?:.*\.)?(?:localhost|example\.(?:com|net|org))\.?")
# The host shows these texts in an issue or a pull request, so their links do not start from the file.
_FORGE_TEMPLATE = re.compile(
    r"(?i)(?:\.github/|\.gitlab/|docs/)?(?:issue|pull_request|merge_request|discussion)_templates?(?:\.\w+|/.*)"
)
_STEPS_TO_THE_FRONT_PAGE = 2  # from the top of the tree, which is at `/blob/main/`
_FORGE_SECTIONS = {"-", "actions", "badges", "blob", "raw", "releases", "tree", "wiki", "wikis", "workflows"}
_ALIASES = ("@", "~")
_PUBLIC_FOLDERS = ("public", "static")
_RESOLVE_FROM_THE_PAGE = ("Hugo", "Jekyll")  # they leave an image's address as it is written


class PageLinks:
    """Reviews the links of one file."""

    def __init__(self, host: FileHost, checkout: Checkout | None, file: Path, generator: Generator | None) -> None:
        self._host = host
        self._checkout = checkout
        self._file = file
        self._generator = generator
        self._path = file.relative_to(host.root).as_posix()

    def review(self, links: list[Link]) -> dict[str, str]:
        """Flag and retarget the links in place. Returns why not to request each URL that no judged link leads to."""
        reasons: dict[str, str] = {}
        for link in links:
            if reason := self._review(link):
                link.flags |= UNCHECKED | EXEMPT
                if not link.flags & NO_TARGET:
                    reasons.setdefault(link.url, reason)
        judged = {link.url for link in links if not link.flags & NO_TARGET and not _is_left_out(link)}
        return {url: reason for url, reason in reasons.items() if url not in judged}

    def _review(self, link: Link) -> Reason | None:
        """Return the reason for not judging a link, if there is one."""
        written = unquote(urls.trim(link.written))
        if link.flags & UNDEFINED:  # a generator's plugins and included files define labels too
            return Reason.GENERATOR if self._generator else None
        if _COMPUTED.search(written) or _COMPUTED.search(link.written):
            return Reason.TEMPLATE
        if link.malformed:
            return None
        if _FULL_URL.match(written):
            return self._review_full_url(link)
        if _FORGE_TEMPLATE.fullmatch(self._path):
            return Reason.HOST_PAGE
        path = unquote(re.split("[?#]", urls.trim(link.written))[0])
        if self._generator:
            if not self._holds_for_every_generator(self._generator, link, path):
                return Reason.GENERATOR
            if link.fragment:
                link.flags |= UNCHECKED
        elif not is_markdown(self._path) and self._belongs_to_an_application(link, path):
            return Reason.TEMPLATE
        return self._review_path(link, path)

    def _review_full_url(self, link: Link) -> Reason | None:
        if _EXAMPLE_HOST.fullmatch(urls.hostname(link.url)):
            return Reason.EXAMPLE
        if not self._checkout:
            return None
        target = self._checkout.path_named_by(link.url)
        if link.fragment and self._checkout.is_front_page(link.url):
            target = self._front_page(self._checkout.top, link.fragment)
        if target and target.is_relative_to(self._host.root):
            path = target.relative_to(self._host.root).as_posix()
            link.url = self._host.url_of(path) + ("?plain=1" if "plain=1" in link.url.partition("?")[2] else "")
            link.spelling = ""
        return None

    def _front_page(self, top: Path, fragment: str) -> Path | None:
        """Return the README that the repository's front page shows, unless the fragment is one of the host's."""
        readmes = (top / folder / "README.md" for folder in (".github", "."))
        return None if fragment.endswith("-ov-file") else next(filter(Path.is_file, readmes), None)

    def _review_path(self, link: Link, path: str) -> Reason | None:
        """Keep a link that leaves the tree, or has a backslash, from finding a file as a browser's URL would."""
        if "\\" in path and is_markdown(self._path):
            link.url = self._host.url_of(posixpath.join(posixpath.dirname(self._path), path).lstrip("/"))
        if path.startswith("/") or ".." not in path:
            return None
        steps = posixpath.normpath(posixpath.join(posixpath.dirname(self._path), path)).split("/")
        excess = steps.count("..")
        if excess:
            link.url = self._host.base + quote("../" * excess, safe="") + quote("/".join(steps[excess:]))
            link.spelling = ""
        if excess < _STEPS_TO_THE_FRONT_PAGE:
            return None
        # Up there are the host's own pages, such as `../../forks`, and other repositories.
        is_meant_for_the_tree = _names_a_source_or_image(path) and _FORGE_SECTIONS.isdisjoint(steps)
        return None if is_meant_for_the_tree else Reason.HOST_PAGE

    def _belongs_to_an_application(self, link: Link, path: str) -> bool:
        """Tell whether an HTML file's link depends on where a program serves the file, or on what it adds to it."""
        if path.startswith("/"):
            tops = (self._file.parent, *(self._file.parent / folder for folder in _PUBLIC_FOLDERS))
            is_beside = any(os.path.lexists(_joined(top, "." + path)) for top in tops if top != self._host.root)
            return is_beside or self._is_html_template
        return self._is_html_template if link.flags & SAME_PAGE else self._is_part_of_pages

    def _holds_for_every_generator(self, generator: Generator, link: Link, path: str) -> bool:
        """Tell whether a link is a relative one to a source file or an image, which can only mean that file."""
        if not is_markdown(self._path) and self._is_html_template:
            return False
        if path.startswith(("/", *_ALIASES)) or not _names_a_source_or_image(path):
            return False
        target = _joined(self._file.parent, path)
        if os.path.lexists(target):
            if not target.is_relative_to(self._host.root):
                return False
            return not (self._checkout and self._checkout.ignores(target))  # the build may make it
        if generator.theme and target.stem == "favicon":  # an installed theme brings its own
            return False
        if is_named_in_gitignore(target, self._host.root):
            return False
        return not any(map(os.path.lexists, self._other_readings(generator, link, path)))

    def _other_readings(self, generator: Generator, link: Link, path: str) -> list[Path]:
        """List the other files that the generator may take a link for. If one exists, only the build can tell."""
        readings = []
        target = _joined(self._file.parent, path)
        if generator.theme and target.is_relative_to(generator.content):
            readings.append(generator.theme / target.relative_to(generator.content))
        if generator.name in ("Docusaurus", "Hugo") and not path.startswith("."):
            above = (folder for folder in self._file.parents if folder.is_relative_to(generator.content))
            readings += [_joined(folder, path) for folder in above]
        if generator.name == "Docusaurus" and generator.content.name == "i18n":
            # i18n/fr/PLUGIN/current/ lies over docs/.
            inside = self._file.parent.relative_to(generator.content).parts[3:]
            readings.append(_joined(generator.home.joinpath("docs", *inside), path))
        is_html = re.search(rf"""=\s*["']?{re.escape(link.written)}""", self._source)
        if _is_image(path) and (is_html or generator.name in _RESOLVE_FROM_THE_PAGE):
            readings.append(_joined(self._file.with_suffix(""), path))  # the page's URL is a folder
            tail = re.sub(r"^(?:\.\.?/)+", "", path)
            readings += [generator.home / folder / tail for folder in _PUBLIC_FOLDERS]
        return readings

    @cached_property
    def _source(self) -> str:
        try:
            return read_text(self._file)
        except ValueError:
            return ""

    @cached_property
    def _is_html_template(self) -> bool:
        return bool(re.search(r"\{%.*%\}|\{\{.*\}\}", self._source))

    @cached_property
    def _is_part_of_pages(self) -> bool:
        return bool(re.search(r"\{%-?\s*(?:extends|block|macro)\b", self._source))


def _is_image(path: str) -> bool:
    return content_type(path).startswith("image/")


def _names_a_source_or_image(path: str) -> bool:
    return is_markdown(path) or path.endswith(".rst") or _is_image(path)


def _is_left_out(link: Link) -> bool:
    return link.flags & (UNCHECKED | EXEMPT) == UNCHECKED | EXEMPT


def _joined(folder: Path, path: str) -> Path:
    return Path(os.path.normpath(folder / path.replace("\0", "")))
