"""Merges the layers of options, and checks what no single value can show."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from crawlkit.auth.cookies_file import read_cookies_file
from crawlkit.errors import OptionError
from crawlkit.gate.baseline_file import is_baseline_file, read_baseline_file
from crawlkit.gate.external_cache import ExternalCache
from crawlkit.gate.ignore_file import read_ignore_file
from crawlkit.options import addresses, checks, connections, credentials, vocabulary
from crawlkit.options.fields import DECLARED
from crawlkit.options.files import implied_by_files
from crawlkit.options.layer import Layer, from_arguments, from_settings
from crawlkit.options.model import PREVIOUS, WITHHELD, Options
from crawlkit.options.profiles import is_missing, load_profile, profile_names
from crawlkit.options.values import shown

FOLDER_URL = "http://localhost/"
_NEEDS = (
    ("external_cache", "check_external"),
    ("check_external_anchors", "check_external"),
    ("check_external_anchors", "check_anchors"),
)


def resolve(
    arguments: Mapping[str, Any],
    settings: Mapping[str, Any] | None = None,
    *,
    stored: Mapping[str, Any] | None = None,
    need_url: bool = True,
) -> Options:
    """The options of a crawl: argument beats setting beats profile beats `stored` beats default.

    `stored` is what `Options.stored` gave for the crawl that is being carried on. Raises `OptionError`.
    """
    given, notices, spellings = _merge(from_arguments(arguments), from_settings(settings or {}), stored is not None)
    if stored is None:
        values = _implied(given) | given
        missed = connections.unmatched_starts(values.get("resolve", ()), values.get("url", ()))
        options = Options.assemble(values, set(given), notices + _idle_options(values) + missed, spellings)
    else:
        options = _carry_on(stored, given, notices, spellings)
    if options.resume and stored is None:
        return options  # enough to find `out`; the rest is checked together with the stored options
    options = _with_crawl_id(options)
    _check_together(options, need_url and stored is None)
    _check_files(options, first_start=stored is None)
    _check_committed_files(options)
    _check_signing_in(options)
    if options.external_cache:
        try:
            ExternalCache.read(Path(options.external_cache))
        except ValueError as error:
            raise OptionError(f"external_cache: {error}") from None
    notices = tuple(dict.fromkeys([*options.notices, *checks.verify(options), *_idle_visit(options)]))
    return Options.assemble(dict(options), options.model_fields_set, notices, options.spellings)


def _merge(arguments: Layer, settings: Layer, resuming: bool) -> tuple[dict[str, Any], tuple[str, ...], dict[str, str]]:
    """The values that were given, the notices of profiles, and the spellings of URLs."""
    given = settings.read() | arguments.read()
    if names := profile_names(given.get("profile") or ()):
        given["profile"] = vocabulary.profiles(names)
    resuming = resuming or given.get("resume", False)
    # From the strongest to the weakest: the last profile wins.
    profiles = [load_profile(name) for name in reversed(names) if not (resuming and is_missing(name))]
    notices: tuple[str, ...] = ()
    for profile in profiles:
        notices += tuple(notice for option, notice in profile.notices.items() if option not in given)
        given = profile.read() | given

    spellings: dict[str, str] = {}
    source = {name: layer for layer in reversed((arguments, settings, *profiles)) for name in layer.raw}
    for name in filter(given.get, ("sitemap_sources", "url")):
        spellings |= addresses.spellings(name, source[name].raw[name])
    if given.get("url") and not given.get("auth"):
        layer = source["url"]
        try:
            if login := addresses.login_in(layer.raw["url"]):
                given["auth"] = credentials.auth(login)
        except ValueError as error:
            raise layer.error("url", error) from None
    if given.get("url") == ():
        del given["url"]
    return given, notices, spellings


def _implied(given: Mapping[str, Any]) -> dict[str, Any]:
    """The defaults that depend on other options."""
    implied: dict[str, Any] = checks.switches_implied(given.get("checks", ()), given.get("skip_checks", ()))
    if given.get("files"):
        implied |= implied_by_files(given)
    elif given.get("folder"):
        implied |= {"url": (FOLDER_URL,), "robots": False}
    if "bad_html" in given.get("logs", ()):
        implied["check_html"] = True
    if given.get("check_external_anchors"):
        implied["check_external"] = True
    if token := vocabulary.product_token(given.get("user_agent", "")):
        implied["robots_agent"] = token
    return implied


def _idle_options(values: Mapping[str, Any]) -> tuple[str, ...]:
    """No error, so that one profile can serve jobs with and without `check_external`."""
    return tuple(
        f"{name} has no effect without {needed}"
        for name, needed in _NEEDS
        if values.get(name) and not values.get(needed, Options.model_fields[needed].default)
    )


def _idle_visit(options: Options) -> list[str]:
    """A notice where `visit` holds no link back, since its user may count on that."""
    if options.visit and (options.read_only or options.folder or not options.has_credentials):
        return ["visit has no effect without credentials, or with read_only or folder; filters narrow any crawl"]
    return []


def _carry_on(
    stored: Mapping[str, Any], given: dict[str, Any], notices: tuple[str, ...], spellings: dict[str, str]
) -> Options:
    before = Options.from_stored(stored)
    kept = {name: getattr(before, name) for name, option in DECLARED.items() if option.on_resume != "reset"}
    if not notices and "verify_tls" not in given:
        notices = before.notices
    is_format_1 = "checks" not in stored
    if is_format_1 and given.pop("checks", None):  # a profile such as `audit` has gained them since
        notices += ("checks: they need a new crawl, since an earlier crawlkit started this one",)
    if "visit" in given:
        given["visit"] = tuple(dict.fromkeys([*before.visit, *given["visit"]]))
    names = (before.model_fields_set & set(kept)) | set(given)
    options = Options.assemble(kept | given, names, notices, before.spellings | spellings)
    checks.verify_resumed(options, before, is_format_1)

    old, new = before.stored(), options.stored()
    withheld = stored.get(WITHHELD, ())
    for name, option in DECLARED.items():
        if name in withheld and not given.get(name):
            raise OptionError(f"{name}: the crawl was started with it, and it is not stored; give it again")
        if option.on_resume != "fixed":
            continue
        if old[name] != new[name]:
            change = f"{shown(new[name])} differs from {shown(old[name])}, which the crawl was started with"
        elif (name in withheld) != (name in new[WITHHELD]):
            change = "these are not the objects that the crawl was started with"
        else:
            continue
        raise OptionError(f"{name}: {change}; it cannot change on resume, so leave it out or start anew")
    return options


def _with_crawl_id(options: Options) -> Options:
    leads = options.url or options.urls_file
    if options.redis_url and options.workers > 1 and leads and not options.crawl_id:
        return options.model_copy(update={"crawl_id": os.urandom(6).hex()})
    return options


def _check_together(options: Options, need_url: bool) -> None:
    if options.client_key and not options.client_cert:
        raise OptionError("client_cert: it is needed with client_key")
    if options.redis_url and not options.crawl_id:
        raise OptionError("crawl_id: it is needed with redis_url, to name the crawl that processes share")
    if options.crawl_id and not options.redis_url:
        raise OptionError(f"redis_url: it is needed with crawl_id {shown(options.crawl_id)}")
    for name in ("external_grace", "external_cache_age"):
        if getattr(options, name) != Options.model_fields[name].default and not options.external_cache:
            raise OptionError(f"{name}: it needs an external_cache, the file that remembers earlier runs")
    if options.urls_columns and not options.urls_file:
        raise OptionError("urls_columns: it chooses columns of a file, so give urls_file too")
    if need_url and not (options.url or options.urls_file or options.redis_url):
        raise OptionError("url: a start URL is required, such as https://example.com/ (or urls_file or folder)")


def _check_signing_in(options: Options) -> None:
    if options.login and not options.login_url:
        raise OptionError("login_url: it is needed with login, to name the page that has the form")
    if options.login_url and not options.login:
        raise OptionError("login: it is needed with login_url, as in login=user=ann, once for each field")
    try:
        if options.cookies_file and Path(options.cookies_file).is_fifo():
            raise ValueError(f"{shown(options.cookies_file)} is a pipe; save it as a file")
        if options.cookies_file:
            read_cookies_file(options.cookies_file)
    except (ValueError, OSError) as error:
        raise OptionError(f"cookies_file: {error}") from None


def _check_files(options: Options, first_start: bool) -> None:
    files = {"ca_file": options.ca_file, "urls_file": options.urls_file if first_start else None}
    folders = {"folder": options.folder, "ca_dir": None if options.ca_file else options.ca_dir}
    for name, path in (files | folders).items():
        if path is None:
            continue
        try:
            exists, is_folder = Path(path).exists(), Path(path).is_dir()
        except OSError as error:
            raise OptionError(f"{name}: cannot read {shown(path)}: {error.strerror}") from None
        if not exists:
            raise OptionError(f"{name}: {shown(path)} does not exist")
        if is_folder != (name in folders):
            raise OptionError(f"{name}: {shown(path)} is not a {'folder' if name in folders else 'file'}")
    for path in options.sources:
        if not os.path.exists(path):  # noqa: PTH110, since Path.exists can raise
            raise OptionError(f"sources: {shown(path)} does not exist")
    if options.render and options.browser and not shutil.which(options.browser):
        raise OptionError(f"browser: {shown(options.browser)} is not a program that can be run")


def _check_committed_files(options: Options) -> None:
    """They are used when the crawl ends, and must not fail only then. So a pipe, which is read once, will not do."""
    named = [("ignore_file", path) for path in options.ignore_file]
    if options.baseline and options.baseline != PREVIOUS:
        named.append(("baseline", options.baseline))
    for name, path in named:
        try:
            if Path(path).is_fifo():
                raise ValueError(f"{shown(path)} is a pipe; save it as a file")
            if not Path(path).exists():
                raise ValueError(f"{shown(path)} does not exist")
            if name == "ignore_file":
                read_ignore_file(path)
            elif is_baseline_file(Path(path)):
                read_baseline_file(Path(path))
        except ValueError as error:
            raise OptionError(f"{name}: {error}") from None
        except OSError as error:
            raise OptionError(f"{name}: cannot read {shown(path)}: {error.strerror}") from None
