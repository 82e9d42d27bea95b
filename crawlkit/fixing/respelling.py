"""Writing a link's new destination in the style that the source has."""

import html
import posixpath
import re
from pathlib import Path
from urllib.parse import quote, unquote

from crawlkit import urls
from crawlkit.fixing.destinations import Destination, NoEditError
from crawlkit.fixing.generator import LinkInFile, LinkParts, PossibleUrl, SiteGenerator, stem
from crawlkit.fixing.queries import PageLink
from crawlkit.fixing.source_files import PROSE
from crawlkit.text import without_controls

_PLAIN = re.compile(r"[\w./:#=%~+-]*[A-Za-z0-9/]")
_NEVER_RAW = re.compile(r"""[\x00-\x20\x7f"<>\\^`{|}]""")
_NON_ASCII_ESCAPES = re.compile("(?:%[89A-F][0-9A-F])+")


class Speller:
    """Writes a destination as the source would."""

    def __init__(self, generator: SiteGenerator) -> None:
        self._generator = generator
        self._pages = generator.pages
        self._files_of_pages = {url: files[0] for url, files in self._pages.files_of.items() if len(files) == 1}

    def spelt(self, candidate: LinkInFile, page: str, link: PageLink, destination: Destination) -> str:
        """Write a link to a page, in place of the old link's characters. Raises `NoEditError`."""
        old = LinkParts.of(candidate.link.value)
        if destination.url == link.url:
            address = old.path + old.query
        elif not link.url:
            address = destination.url
        else:
            address = self._address(candidate, page, link.url, destination.url)
        return self._in_place(candidate, address, destination.fragment)

    def spelt_as_file(self, candidate: LinkInFile, target: Path, fragment: str) -> str:
        """Write a link to a source file, in place of the old link's characters. Raises `NoEditError`."""
        address = relative_file(candidate, target) + LinkParts.of(candidate.link.value).query
        return self._in_place(candidate, address, fragment)

    def spelt_in_repository(
        self, candidate: LinkInFile, link: PageLink, root: Path, target: Path, fragment: str
    ) -> str:
        """Write a link to a file or folder as a repository's browser reads it. Raises `NoEditError`."""
        old = LinkParts.of(candidate.link.value)
        if not target.is_relative_to(root):
            raise NoEditError(f"{target} is outside {root}")
        was = unquote(urls.path(link.url or "")).strip("/")
        if target.stem.lower() == "readme" and fragment and old.path and not posixpath.splitext(was)[1]:
            target = target.parent  # which shows its README, and which the link named
        now = target.relative_to(root).as_posix()
        slash = "/" if old.path.endswith("/") and target.is_dir() else ""
        if root / was == target:
            path = old.path
        elif not old.is_full and not old.path.startswith("/"):
            path = relative_file(candidate, target) + slash
        elif was and unquote(old.path).rstrip("/").endswith(f"/{was}"):
            prefix = old.path.rstrip("/").rsplit("/", was.count("/") + 1)[0]
            path = f"{prefix}/{_quoted(now)}{slash}"
        else:
            raise NoEditError(f"{now} is meant, but the link names no file")
        return self._in_place(candidate, path + old.query, fragment)

    def _in_place(self, candidate: LinkInFile, address: str, fragment: str) -> str:
        """Escape an address for the place of a link, and refuse it unless the file reads back as meant."""
        file, link = candidate
        was = file.text[link.start : link.end]
        value = _NEVER_RAW.sub(lambda match: quote(match[0]), address + (f"#{fragment}" if fragment else ""))
        value = _with_spelling_of(link.value, value)
        spelling = value.replace("#", f"{link.gap}#", 1) if fragment else value
        if link.is_html and ("&amp;" in was or "&" not in was or html.unescape(spelling) != spelling):
            spelling = spelling.replace("&", "&amp;")
        if without_controls(spelling) != spelling:
            raise NoEditError("it has characters that are not printable")
        if spelling == was:
            raise NoEditError("the generator, not the source, gives it this form")
        is_harmless = _PLAIN.fullmatch(value) and link.value == was and ":" not in value[len("https://") :]
        if not is_harmless:
            after = file.scan(file.text[: link.start] + spelling + file.text[link.end :])
            if len(after) != len(file.links) or (link.start, value) not in {(new.start, new.value) for new in after}:
                raise NoEditError(f"{value} cannot be written there as it is")
        return spelling

    def _address(self, candidate: LinkInFile, page: str, old_url: str, url: str) -> str:
        """Write `url` in the way that the link gave `old_url`: in full, by file name, from the root or relative."""
        old = LinkParts.of(candidate.link.value)
        new = LinkParts.of(url)
        possible = self._generator.leading_to(candidate, page, old_url)
        if not possible:
            raise NoEditError("it is not clear how the generator rewrites it")
        if old.is_full or urls.origin(url) != urls.origin(old_url):
            if not old.is_full and candidate.link.from_root and not candidate.link.repeats:
                raise NoEditError(f"{url} cannot stand in that expression")
            scheme = old_url.partition("//")[0]
            return url.removeprefix(scheme) if old.path.startswith("//") else url
        if by_file := self._by_file_name(candidate, page, possible, url):
            return by_file
        if possible.way == "by file name":
            raise NoEditError(f"{url} has no source file to link to")
        path = _with_ending(new.path, LinkParts.of(old_url).path, LinkParts.of(possible.url).path)
        if possible.way == "from the root":
            if not path.startswith(possible.base):
                raise NoEditError(f"{url} is outside the site's root")
            return _leading_slash(old.path) + path.removeprefix(possible.base) + new.query
        if old.path.startswith("/") or (not old.path and candidate.file not in self._pages.page_of):
            return urls.path(path) + new.query
        return _relative(urls.path(path), urls.path(urls.folder(possible.base)), old.path) + new.query

    def _by_file_name(self, candidate: LinkInFile, page: str, possible: PossibleUrl, url: str) -> str | None:
        """Name the page's source file, if the link named a file, or if it had no path and the site's links do."""
        target = self._files_of_pages.get(url)
        path = LinkParts.of(candidate.link.value).path
        if not target or not target.is_prose or candidate.link.is_html or page in self._pages.unbuilt:
            return None
        if possible.way == "by file name" and (candidate.link.from_root or path.startswith("/")):
            named = self._generator.named_file(candidate)
            assert named
            root = named.path.as_posix().removesuffix(unquote(path).lstrip("/"))
            inside = target.path.as_posix().startswith(root)
            return _leading_slash(path) + target.path.as_posix().removeprefix(root) if inside else None
        if path:
            is_file_link = posixpath.splitext(path)[1] in PROSE and not path.startswith("/")
            wanted = possible.way == "by file name" or (
                is_file_link and self._generator.rewrites_file_links is not False
            )
        else:
            wanted = candidate.file.path.suffix == target.path.suffix != ".rst" and bool(
                self._generator.rewrites_file_links
            )
        return relative_file(candidate, target.path) if wanted and candidate.file.is_prose else None


def _with_ending(path: str, built: str, in_source: str) -> str:
    """End a path as the source does, which may leave it to the generator to add `/` or `.html`."""
    if built == in_source or urls.path(path) == "/":
        return path
    if path.removeprefix(stem(path)) != built.removeprefix(stem(built)):
        raise NoEditError("it is not clear how the generator rewrites it")
    return stem(path) + in_source.removeprefix(stem(in_source))


def _relative(path: str, folder: str, old: str) -> str:
    relative = posixpath.relpath(path, folder)
    if path.endswith("/"):
        relative += "/"
    needs_dot = ":" in relative.partition("/")[0] or (
        old.startswith("./") and relative.partition("/")[0] not in (".", "..")
    )
    return f"./{relative}" if needs_dot else relative


def _leading_slash(path: str) -> str:
    return "/" if path.startswith("/") else ""


def relative_file(candidate: LinkInFile, target: Path) -> str:
    """Write the way from the file that holds a link to another file."""
    path, folder = (_quoted(each.as_posix()) for each in (target, candidate.file.path.parent))
    return _relative(path, folder, candidate.link.value)


def _quoted(path: str) -> str:
    return quote(path, "/@+,=", errors="surrogateescape")


def _with_spelling_of(old: str, new: str) -> str:
    """Keep the spelling of the parts that stay, and escape letters only if the old link did."""

    def letters(escapes: re.Match[str]) -> str:
        text = unquote(escapes[0])
        return text if text.isalnum() else escapes[0]

    kept = {unquote(part): part for part in re.split("[/?#]", old)}
    new = new if _NON_ASCII_ESCAPES.search(old.upper()) else _NON_ASCII_ESCAPES.sub(letters, new)
    return re.sub("[^/?#]+", lambda part: kept.get(unquote(part[0]), part[0]), new)
