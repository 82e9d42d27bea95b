"""The options of one crawl, and the form in which crawl.db keeps them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, Self

from crawlkit import urls
from crawlkit.errors import OptionError
from crawlkit.options import checks
from crawlkit.options.declaration import Option
from crawlkit.options.fields import ACCEPTED, DECLARED, Fields

# Keys of the stored form that are no options.
GIVEN = "_given"
WITHHELD = "_withheld"  # the options that had a secret or a Python object, which is not stored
NOTICES = "_notices"
SPELLINGS = "_spellings"
CUSTOM_FACTS = "_custom_facts"

_HARMLESS_HEADER = re.compile("accept(-.*)?|cache-control|dnt|from|pragma|referer|user-agent", re.IGNORECASE)
_LONGEST_FOLDER_NAME = 200


@dataclass(frozen=True, repr=False)
class Options(Fields):
    """The options of one crawl, as `resolve` returns them. The constructor takes values that have been read already."""

    given: frozenset[str] = frozenset()
    """The names of the options that were given, and did not take a default."""
    notices: tuple[str, ...] = ()
    """Warnings to show before the crawl starts."""
    spellings: dict[str, str] = field(default_factory=dict)
    """URL -> the path and query to request, for those of `url` and `sitemap_sources` that were typed otherwise."""
    custom_facts: frozenset[str] = frozenset()
    """What the user's own checks need to be read, so that nobody must import them to know."""

    def with_values(self, **values: Any) -> Self:
        """Return a copy with these values, which count as given."""
        return replace(self, **values, given=self.given.union(values))

    def runs(self, kind: str) -> bool:
        """Tell whether a built-in check is on."""
        return checks.is_on(kind, self)

    @property
    def compares_every_page(self) -> bool:
        """Whether `checks` names `soft_404`. By default, that check compares only pages that say "not found"."""
        return checks.compares_every_page(self)

    @property
    def keeps_session(self) -> bool:
        """Whether the crawl's cookie jar holds a secret."""
        return bool(self.login or self.cookies_file)

    @property
    def has_cookies(self) -> bool:
        return self.keeps_session or bool(self.cookies) or "cookie" in map(str.lower, self.headers)

    @property
    def has_site_credentials(self) -> bool:
        """Whether requests to the start hosts carry credentials. A header that we do not know may be a key."""
        has_key = not all(map(_HARMLESS_HEADER.fullmatch, self.headers))
        return self.has_cookies or has_key or bool(self.auth or self.client_cert)

    @property
    def depends_on_order(self) -> bool:
        """Whether the order of responses decides which URLs are requested. Files are then read one at a time."""
        return bool(self.max_pages or self.max_variants)

    @property
    def has_credentials(self) -> bool:
        """Whether requests to any host carry credentials."""
        return self.has_site_credentials or bool(self.host_headers)

    def out_folder(self, job: str | None = None, first_url: str | None = None, spider: str = "site") -> Path:
        """Return `out` with `{job}`, `{spider}` and `{date}` filled in, or else `crawls/<host>`."""
        if self.out:
            filled = self.out.replace("{date}", date.today().isoformat()).replace("{spider}", _folder_name(spider))
            return Path(filled.replace("{job}", _folder_name(job or "local")))
        if url := first_url or next(iter(self.url), None):
            return Path("crawls", _folder_name(urls.site(url)))
        raise OptionError("out: give the crawl's folder, or the url that it is named after")

    def stored(self) -> dict[str, Any]:
        """Return the options as JSON values, with absolute paths and without secrets or Python objects."""
        stored: dict[str, Any] = {}
        withheld = []
        for name, option in DECLARED.items():
            value = getattr(self, name)
            public = option.public(value)
            if public != value:
                withheld.append(name)
            if not option.secret:
                stored[name] = _as_json(option, public)
        return stored | {
            GIVEN: sorted(self.given),
            WITHHELD: withheld,
            NOTICES: list(self.notices),
            SPELLINGS: self.spellings,
            CUSTOM_FACTS: sorted(self.custom_facts),
        }

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """Return the options of an earlier crawl, perhaps by another version. Nothing outside `stored` is read."""
        values = {}
        for name, option in ACCEPTED.items():
            if stored.get(name) is not None and not option.secret:
                with suppress(ValueError):  # what this version cannot read takes its default
                    values[name] = option.value_type.read(stored[name])
        given = set(stored.get(GIVEN, values))
        values = checks.without_stored_switches(values, given)
        return cls(
            **values,
            given=frozenset(given & values.keys()),
            notices=tuple(stored.get(NOTICES, ())),
            spellings=stored.get(SPELLINGS, {}),
            custom_facts=frozenset(stored.get(CUSTOM_FACTS, ())),
        )

    def __repr__(self) -> str:
        shown = []
        for name, option in DECLARED.items():
            if name in self.given:
                value = "***" if option.secret else option.public(getattr(self, name))
                shown.append(f"{name}={value!r}")
        return f"Options({', '.join(shown)})"


def _as_json(option: Option, value: Any) -> Any:
    if isinstance(value, tuple):
        return [_as_json(option, member) for member in value]
    return str(Path(value).resolve()) if option.is_path(value) else value


def _folder_name(text: str) -> str:
    safe = re.sub(r"[^\w.-]", "_", text.replace("[", "").replace("]", ""))
    return safe.strip(".")[:_LONGEST_FOLDER_NAME] or "_"
