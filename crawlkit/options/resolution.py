"""Merges the layers of options into the `Options` of a crawl, new or resumed."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from crawlkit.errors import OptionError
from crawlkit.options import addresses, checks, credentials, vocabulary
from crawlkit.options.declaration import Affects
from crawlkit.options.fields import DECLARED, affecting
from crawlkit.options.files import implied_by_files, verify_files
from crawlkit.options.layers import Layer, from_arguments, from_settings
from crawlkit.options.model import WITHHELD, Options
from crawlkit.options.profiles import is_missing, load_profile, profile_names
from crawlkit.options.values import shown

FOLDER_URL = "http://localhost/"


def resolve(
    arguments: Mapping[str, Any],
    settings: Mapping[str, Any] | None = None,
    *,
    stored: Mapping[str, Any] | None = None,
    need_url: bool = True,
) -> Options:
    """Return the options of a crawl: argument beats setting beats profile beats `stored` beats default.

    `stored` is what `Options.stored` gave for the crawl that is being resumed. Raises `OptionError`.
    """
    given = _Given(from_arguments(arguments), from_settings(settings or {}), is_resumed=stored is not None)
    if stored is not None:
        options = _resumed(given, stored)
    else:
        options = _new(given)
        if options.resume:
            return options  # enough to find `out`; the rest is verified together with the stored options
    if options.redis_url and options.workers > 1 and (options.url or options.urls_file) and not options.crawl_id:
        options = options.with_values(crawl_id=os.urandom(6).hex())
    _verify_together(options, need_url and stored is None)
    verify_files(options, is_new=stored is None)
    notices = [*options.notices, *checks.verify(options)]
    if options.visit and (options.read_only or options.folder or not options.has_credentials):
        notices.append("visit has no effect without credentials, or with read_only or folder; filters narrow any crawl")
    return replace(options, notices=tuple(dict.fromkeys(notices)), custom_facts=checks.custom_facts(options))


class _Given:
    """What the user gave: the arguments, the settings and the profiles that those name, merged."""

    def __init__(self, arguments: Layer, settings: Layer, is_resumed: bool) -> None:
        self._layers = [arguments, settings]  # from the strongest to the weakest
        self.notices: tuple[str, ...] = ()
        self.values = settings.read() | arguments.read()
        self._add_profiles(is_resumed or self.values.get("resume", False))
        self._take_login_from_url()
        if self.values.get("url") == ():
            del self.values["url"]
        self.values = checks.without_switches(self.values)

    def spellings(self) -> dict[str, str]:
        """Return URL -> spelling, for the URLs that were not typed in normal form."""
        found: dict[str, str] = {}
        for name in ("sitemap_sources", "url"):
            if self.values.get(name):
                found |= addresses.spellings(name, self._layer_with(name).raw[name])
        return found

    def _add_profiles(self, is_resumed: bool) -> None:
        names = profile_names(self.values.get("profile") or ())
        if names:
            self.values["profile"] = vocabulary.profiles(names)
        for name in reversed(names):  # the last one wins
            if is_resumed and is_missing(name):
                continue  # its values were stored
            profile = load_profile(name)
            self.notices += tuple(notice for option, notice in profile.notices.items() if option not in self.values)
            self.values = profile.read() | self.values
            self._layers.append(profile)

    def _take_login_from_url(self) -> None:
        if not self.values.get("url") or self.values.get("auth"):
            return
        layer = self._layer_with("url")
        try:
            if login := addresses.login_in(layer.raw["url"]):
                self.values["auth"] = credentials.auth(login)
        except ValueError as error:
            raise layer.error("url", error) from None

    def _layer_with(self, name: str) -> Layer:
        return next(layer for layer in self._layers if name in layer.raw)


def _new(given: _Given) -> Options:
    values = _implied(given.values) | given.values
    if "bad_html" in values.get("logs", ()):
        values = checks.without_switches(values | {"check_html": True})
    options = Options(**values, given=frozenset(given.values), spellings=given.spellings())
    missed = addresses.unmatched_starts(options.resolve, options.url)
    return replace(options, notices=(*given.notices, *_idle_options(options), *missed))


def _implied(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the defaults that depend on other options."""
    implied: dict[str, Any] = {}
    if given.get("files"):
        implied |= implied_by_files(given)
    elif given.get("folder"):
        implied |= {"url": (FOLDER_URL,), "robots": False}
    if given.get("changed_only"):
        implied |= {"content": True, "incremental": True}
    if given.get("check_external_anchors"):
        implied["check_external"] = True
    if token := vocabulary.product_token(given.get("user_agent", "")):
        implied["robots_agent"] = token
    return implied


def _idle_options(options: Options) -> Iterator[str]:
    for name, option in DECLARED.items():
        if option.idle_without and getattr(options, name) and not getattr(options, option.idle_without):
            yield f"{name} has no effect without {option.idle_without}"
    if options.check_external_anchors and not options.runs("missing_anchor"):
        yield "check_external_anchors has no effect without check_anchors"


def _resumed(given: _Given, stored: Mapping[str, Any]) -> Options:
    """Put the given options over the stored ones, and refuse a change that would alter the result."""
    before = Options.from_stored(stored)
    values = dict(given.values)
    notices = given.notices
    if not notices and "verify_tls" not in values:  # which a `setting.conf` warns about
        notices = before.notices

    # These add to what was stored. For the checks, that lets any spelling of the same ones pass.
    for name in ("visit", *affecting(Affects.CHECKS)):
        if name in values:
            earlier = getattr(before, name)
            values[name] = (*earlier, *(member for member in values[name] if member not in earlier))
    reset = {name: option.default for name, option in DECLARED.items() if option.on_resume == "reset"}
    options = replace(
        before,
        **(reset | values),
        given=(before.given - reset.keys()) | values.keys(),
        notices=notices,
        spellings=before.spellings | given.spellings(),
    )
    if not checks.selects_the_same(options, before):
        name = "checks" if options.checks != before.checks else "skip_checks"
        raise _cannot_change(name, _difference(given.values[name], getattr(before, name)))
    checks.verify_resumed(options, before)
    _verify_unchanged(options, before, given, stored.get(WITHHELD, ()))
    return options


def _verify_unchanged(options: Options, before: Options, given: _Given, withheld: list[str]) -> None:
    old = before.stored()
    new = options.stored()
    for name, option in DECLARED.items():
        if name in withheld and not given.values.get(name):
            raise OptionError(f"{name}: the crawl was started with it, and it is not stored; give it again")
        if option.on_resume != "fixed":
            continue
        if old[name] != new[name] and Affects.CHECKS not in option.affects:  # those were compared by their meaning
            raise _cannot_change(name, _difference(new[name], old[name]))
        if (name in withheld) != (name in new[WITHHELD]):
            raise _cannot_change(name, "these are not the objects that the crawl was started with")


def _difference(new: object, old: object) -> str:
    return f"{shown(new)} differs from {shown(old)}, which the crawl was started with"


def _cannot_change(name: str, change: str) -> OptionError:
    return OptionError(f"{name}: {change}; it cannot change on resume, so leave it out or start anew")


def _verify_together(options: Options, need_url: bool) -> None:
    """Refuse an option that lacks another."""
    if options.client_key and not options.client_cert:
        raise OptionError("client_cert: it is needed with client_key")
    if options.redis_url and not options.crawl_id:
        raise OptionError("crawl_id: it is needed with redis_url, to name the crawl that processes share")
    if options.crawl_id and not options.redis_url:
        raise OptionError(f"redis_url: it is needed with crawl_id {shown(options.crawl_id)}")
    for name in ("external_grace", "external_cache_age"):
        if getattr(options, name) != DECLARED[name].default and not options.external_cache:
            raise OptionError(f"{name}: it needs an external_cache, the file that remembers earlier runs")
    if options.changed_only and not options.content:
        raise OptionError("changed_only: it compares the texts of pages, so content cannot be off")
    if options.urls_columns and not options.urls_file:
        raise OptionError("urls_columns: it chooses columns of a file, so give urls_file too")
    if need_url and not (options.url or options.urls_file or options.redis_url):
        raise OptionError("url: a start URL is required, such as https://example.com/ (or urls_file or folder)")
    if options.login and not options.login_url:
        raise OptionError("login_url: it is needed with login, to name the page that has the form")
    if options.login_url and not options.login:
        raise OptionError("login: it is needed with login_url, as in login=user=ann, once for each field")
