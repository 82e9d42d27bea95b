"""The sources of options, such as arguments, settings or a profile, and what to suggest for an unknown name in one."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from crawlkit.errors import OptionError
from crawlkit.options.fields import ACCEPTED
from crawlkit.options.values import shown
from crawlkit.text.spelling import nearest

SETTING_PREFIX = "CRAWLKIT_"

_NO_PRIVATE_HOSTS = "did you mean {private_hosts}, set to false?"

# lychee's option -> the hint, with our options in braces.
_LYCHEE = {
    **dict.fromkeys(("archive", "suggest"), "leave it out: links are not looked up in an archive"),
    **dict.fromkeys(("include_mail", "method", "scheme"), "leave it out: only http and https are checked, with GET"),
    "base": "did you mean {url} with {folder}?",
    "base_url": "did you mean {url} with {folder}?",
    "basic_auth": "did you mean {auth}?",
    "cache": "did you mean {external_cache}, with a file name?",
    "cache_exclude_status": "leave it out: {external_cache} keeps good answers only",
    "config": "did you mean {profile}?",
    "cookie_jar": "did you mean {cookies_file}?",
    "dump": "leave it out: `crawlkit report OUT --format csv` lists every URL that a crawl met",
    "exclude": "did you mean {ignore}, or {filters} with 'regexp exclude REGEX' to skip the request too?",
    "exclude_all_private": _NO_PRIVATE_HOSTS,
    "exclude_file": "did you mean {ignore_file}?",
    "exclude_link_local": _NO_PRIVATE_HOSTS,
    "exclude_loopback": _NO_PRIVATE_HOSTS,
    "exclude_path": "did you mean {filters} with 'regexp exclude REGEX'?",
    "exclude_private": _NO_PRIVATE_HOSTS,
    "fallback_extensions": "leave it out: {folder} answers /page with page.html",
    "files_from": "did you mean {urls_file}?",
    "format": "leave it out, and then run `crawlkit report OUT --format FORMAT`",
    "github_token": "did you mean {host_headers} with 'github.com Authorization: env:NAME'?",
    "header": "did you mean {headers}, or {host_headers} for another site?",
    "host_concurrency": "did you mean {concurrency}?",
    "host_request_interval": "did you mean {delay}?",
    "include": "did you mean {filters} with 'regexp include REGEX'?",
    "include_fragments": "did you mean {check_external_anchors}? {check_anchors}, for your own pages, is on already",
    "index_files": "leave it out: {folder} answers a folder with its index.html",
    "insecure": "did you mean {verify_tls}, set to false?",
    "max_cache_age": "did you mean {external_cache_age}?",
    "max_concurrency": "did you mean {concurrency}, which counts for each host?",
    "max_retries": "did you mean {retries}?",
    "no_progress": "did you mean {quiet}?",
    "offline": "leave it out: other sites are requested only with {check_external}",
    "output": "did you mean {out}?",
    "remap": "did you mean {folder}, which answers for the host of {url}?",
    "retry_wait_time": "did you mean {retry_delay}?",
    "root_dir": "did you mean {folder}?",
    "threads": "did you mean {workers}?",
}


@dataclass(repr=False)  # the values may be secrets
class Layer:
    """The values of one source, as they were written."""

    raw: Mapping[str, Any]
    label: Callable[[str], str] = str  # says where an option was written, for messages
    notices: Mapping[str, str] = field(default_factory=dict)  # option -> a warning, unless another layer overrides it

    def read(self) -> dict[str, Any]:
        """Return the values in the form that `Options` holds. Raises `OptionError`."""
        found = {}
        for name, value in self.raw.items():
            try:
                found[name] = ACCEPTED[name].value_type.read(value)
            except ValueError as error:
                raise self.error(name, error) from None
        return found

    def error(self, name: str, reason: object) -> OptionError:
        return OptionError(f"{self.label(name)}: {' '.join(str(reason).splitlines())}")


def from_arguments(arguments: Mapping[str, Any]) -> Layer:
    raw = {}
    for key, value in arguments.items():
        if key.startswith("_"):  # scrapyd's own: _job and _version
            continue
        if key not in ACCEPTED:
            raise OptionError(f"unknown option {shown(key)}; {hint(key)}")
        if value is not None:
            raw[key] = value
    return Layer(raw)


def from_settings(settings: Mapping[str, Any]) -> Layer:
    names = {setting_name(name): name for name in ACCEPTED}
    raw = {}
    for key in settings:
        if not str(key).upper().startswith(SETTING_PREFIX):
            continue
        if key not in names:
            advice = hint(key[len(SETTING_PREFIX) :], lambda name: repr(setting_name(name)))
            raise OptionError(f"unknown setting {shown(key)}; {advice}")
        if settings[key] is not None:
            raw[names[key]] = settings[key]
    return Layer(raw, setting_name)


def setting_name(name: str) -> str:
    return SETTING_PREFIX + name.upper()


def hint(name: str, spell: Callable[[str], str] = repr, names: Iterable[str] = ACCEPTED) -> str:
    """Suggest our option for one of lychee's, or else the nearest name. `spell` writes a name as it would be given."""
    name = name.lower().replace("-", "_")
    text = _LYCHEE.get(name) or f"did you mean {{{nearest(name, names)}}}?"
    return re.sub(r"\{(\w+)\}", lambda match: spell(match[1]), text)
