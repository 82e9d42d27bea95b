"""What to suggest for an unknown option: ours for one of lychee's, and otherwise the nearest name."""

import re
from collections.abc import Callable, Iterable

from crawlkit.options.fields import DECLARED
from crawlkit.options.values import nearest

_NO_PRIVATE_HOSTS = "did you mean {private_hosts}, set to false?"

# lychee's option -> the hint, with our options in braces. docs/ci.md has the table for readers.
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


def hint(name: str, spell: Callable[[str], str] = repr, names: Iterable[str] = DECLARED) -> str:
    """What follows "unknown option NAME; ". `spell` writes an option's name as the user would give it."""
    name = name.lower().replace("-", "_")
    text = _LYCHEE.get(name) or f"did you mean {{{nearest(name, names)}}}?"
    return re.sub(r"\{(\w+)\}", lambda match: spell(match[1]), text)
