"""The options of one crawl, and the form in which crawl.db keeps them."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any, Self

from crawlkit import urls
from crawlkit.errors import OptionError
from crawlkit.options.credentials import without_password
from crawlkit.options.fields import DECLARED, EXTENSIONS, Fields

# Keys of the stored form that are no options.
GIVEN = "_given"
WITHHELD = "_withheld"
NOTICES = "_notices"
SPELLINGS = "_spellings"

PREVIOUS = "previous"

_NO_CREDENTIAL = re.compile("accept(-.*)?|cache-control|dnt|from|pragma|referer|user-agent", re.IGNORECASE)


class Options(Fields):
    """What `resolve` returns. `model_fields_set` names the options that were given, not defaulted."""

    _notices: tuple[str, ...] = ()
    _spellings: dict[str, str] = {}

    @classmethod
    def assemble(
        cls,
        values: Mapping[str, Any],
        given: set[str],
        notices: tuple[str, ...] = (),
        spellings: dict[str, str] | None = None,
    ) -> Self:
        """Options from values that have been read already."""
        options = cls.model_construct(given, **values)
        options._notices, options._spellings = notices, spellings or {}
        return options

    @property
    def notices(self) -> tuple[str, ...]:
        """Warnings to show before the crawl starts."""
        return self._notices

    @property
    def spellings(self) -> dict[str, str]:
        """URL -> the path and query to request, for those of `url` and `sitemap_sources` that were typed otherwise."""
        return self._spellings

    @property
    def keeps_session(self) -> bool:
        """Whether the crawl's cookie jar holds a secret."""
        return bool(self.login or self.cookies_file)

    @property
    def has_cookies(self) -> bool:
        return self.keeps_session or bool(self.cookies) or "cookie" in map(str.lower, self.headers)

    @property
    def has_site_credentials(self) -> bool:
        has_key = not all(map(_NO_CREDENTIAL.fullmatch, self.headers))
        return self.has_cookies or has_key or bool(self.auth or self.client_cert)

    @property
    def has_credentials(self) -> bool:
        """For any host."""
        return self.has_site_credentials or bool(self.host_headers)

    def out_folder(self, job: str | None = None, first_url: str | None = None, spider: str = "site") -> Path:
        """`out` with `{job}`, `{spider}` and `{date}` filled in, or else `crawls/<host>`."""
        if self.out:
            filled = self.out.replace("{date}", date.today().isoformat()).replace("{spider}", _folder_name(spider))
            return Path(filled.replace("{job}", _folder_name(job or "local")))
        if url := first_url or next(iter(self.url), None):
            return Path("crawls", _folder_name(urls.site(url)))
        raise OptionError("out: give the crawl's folder, or the url that it is named after")

    def stored(self) -> dict[str, Any]:
        """The options as JSON values, with absolute paths and without secrets or Python objects."""
        stored: dict[str, Any] = {}
        withheld = []
        for name, option in DECLARED.items():
            value = getattr(self, name)
            public = _public(name, value)
            if public != value:
                withheld.append(name)
            if not option.secret:
                stored[name] = _portable(name, public)
        return stored | {
            GIVEN: sorted(self.model_fields_set),
            WITHHELD: withheld,
            NOTICES: list(self.notices),
            SPELLINGS: self.spellings,
        }

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """The options of an earlier crawl, perhaps by another version. Nothing outside `stored` is read."""
        values = {}
        for name, option in DECLARED.items():
            if stored.get(name) is not None and not option.secret:
                with suppress(ValueError):  # what this version cannot read takes its default
                    values[name] = option.value_type.read(stored[name])
        given = set(stored.get(GIVEN, values)) & set(values)
        return cls.assemble(values, given, tuple(stored.get(NOTICES, ())), stored.get(SPELLINGS, {}))

    def __repr_args__(self) -> Iterator[tuple[str, Any]]:
        for name, option in DECLARED.items():
            if name in self.model_fields_set:
                value = getattr(self, name)
                yield name, "***" if option.secret else _public(name, value)


def _public(name: str, value: Any) -> Any:
    """The part of a value that may be shown and can be stored."""
    if not value:
        return value
    if DECLARED[name].secret:
        return None
    if DECLARED[name].group == EXTENSIONS or name == "checks":
        return tuple(member for member in value if isinstance(member, str))
    return without_password(value) if name in ("redis_url", "proxy") else value


def _portable(name: str, value: Any) -> Any:
    if isinstance(value, tuple):
        return [_portable(name, member) for member in value]
    if isinstance(value, str) and _is_file_name(name, value):
        return str(Path(value).resolve())
    return value


def _is_file_name(name: str, value: str) -> bool:
    if name == "profile":
        return bool(re.search(r"[./\\]", value))
    if name == "browser":  # a bare name is looked up on the path
        return Path(value).name != value
    return DECLARED[name].value_type.is_path and (name, value) != ("baseline", PREVIOUS)


def _folder_name(text: str) -> str:
    return re.sub(r"[^\w.-]", "_", text.replace("[", "").replace("]", "")).strip(".")[:200] or "_"
