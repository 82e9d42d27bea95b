"""What stays of a URL or an anchor without its case, slashes, extension, escapes and punctuation."""

import re
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import unquote

DIGITS = re.compile("[0-9]+")

# Not `#`, or a `+` that stands for no space: they tell C# and C++ from C.
_PUNCTUATION = re.compile(r"[\s_.,;:!?'\"`()\[\]<>*&/«»¡¿、。，：；！？（）\u200b-\u2027-]+|(?<=\w)\+(?=\w)")
_TRAILING = ".,;:!?'\")]>* \u00a0\u200b’”"  # what a sentence leaves at the end of a link
_SLASHES = re.compile(r"[/\\]+")
_EXTENSION = re.compile("[a-z][a-z0-9]{0,4}")
_KINDS = {
    extension: kind
    for kind, extensions in {
        "page": "asp aspx htm html jsp md mdx php rst shtml xhtml",
        "image": "avif gif ico jpeg jpg png svg webp",
        "script": "js mjs",
        "style": "css",
        "yaml": "yaml yml",
    }.items()
    for extension in extensions.split()
}

Letters = tuple[str, ...]


class LooseUrl(NamedTuple):
    """A URL in lower case, without its scheme, escapes, extension, `index` and trailing punctuation."""

    site: str
    segments: tuple[str, ...]
    query: str
    extension: str
    url: str

    @property
    def known_kind(self) -> str | None:
        """What the extension stands for, such as a page or an image."""
        return _KINDS.get(self.extension or "html")

    @property
    def kind(self) -> str:
        return self.known_kind or self.extension

    @property
    def path_letters(self) -> Letters:
        return letters("\\".join(self.segments))  # no segment has a backslash, and it is no punctuation

    @property
    def key(self) -> tuple[object, ...]:
        """The same for URLs that differ in spelling alone."""
        return self.site, self.path_letters, self.query


def loosen(url: str) -> LooseUrl:
    """Take a URL apart into what stays of it."""
    address, _, query = url.partition("?")
    site, _, path = address.partition("//")[2].partition("/")
    segments = list(filter(None, _SLASHES.split(plain(path).rstrip(_TRAILING))))
    extension = ""
    if segments:
        stem, _, suffix = segments[-1].rpartition(".")
        if stem and _EXTENSION.fullmatch(suffix):
            segments[-1] = stem
            extension = suffix
        if segments[-1] == "index" and _KINDS.get(extension or "html") == "page":
            segments.pop()
    return LooseUrl(site, tuple(segments), plain(query).rstrip(_TRAILING), extension, url)


def plain(text: str) -> str:
    """Lower the case and undo the escapes, also those that were made twice."""
    for _ in range(2):
        text = unquote(text, errors="surrogateescape")
    return normalize("NFC", text.lower())


def words(name: str) -> list[str]:
    """The parts of a name between its punctuation."""
    return list(filter(None, _PUNCTUATION.split(name)))


def letters(name: str) -> Letters:
    """A name without its punctuation, and then its numbers, which keep `1.10` apart from `11.0`."""
    return _PUNCTUATION.sub("", name) or name, *DIGITS.findall(name)
