"""Reads the `setting.conf` of the mylogin/sitemap crawler as a profile."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from crawlkit.errors import OptionError
from crawlkit.options import values, vocabulary
from crawlkit.options.fields import ACCEPTED
from crawlkit.options.layers import Layer
from crawlkit.options.values import shown
from crawlkit.text.spelling import nearest


class ConfKey(NamedTuple):
    """What one key of the file sets. A name that is no option is a part of one, which `_as_options` puts together."""

    option: str
    default: str | None = None  # that program's
    convert: Callable[[str], Any] = str
    repeats: bool = False


def _tags(link_check: str) -> str:
    return "all" if values.boolean(link_check) else "links"


def _seconds(milliseconds: str) -> float:
    return values.number()(milliseconds) / 1000


def _retries(tries: str) -> int:
    return max(values.integer()(tries) - 1, 0)


KEYS = {
    "main": {
        "url": ConfKey("url"),
        "link_check": ConfKey("tags", "off", _tags),
        "subdomain": ConfKey("subdomains", "off"),
        "thread": ConfKey("concurrency", "1"),
        "sleep": ConfKey("delay", "0", _seconds),
        "try_limit": ConfKey("retries", "3", _retries),
        "redirect_limit": ConfKey("max_redirects", "5"),
        "url_limit": ConfKey("max_pages", "0"),
        "bind_interface": ConfKey("bind"),
        "cert_verification": ConfKey("verify_tls", "off", values.boolean),
        "ca_cert_file_path": ConfKey("ca_file"),
        "ca_cert_dir_path": ConfKey("ca_dir"),
    },
    "filters": {"filter": ConfKey("filters", None, vocabulary.filters, repeats=True)},
    "sitemap": {
        "enabled": ConfKey("sitemap", "off", values.boolean),
        "dir": ConfKey("sitemap_dir", None, values.path),
        "file_name": ConfKey("sitemap_name", "sitemap", vocabulary.file_stem),
        "index_file_name": ConfKey("sitemap_index_name"),
        "filemb_lim": ConfKey("sitemap_max_mb", "1"),
        "xml_filemb_lim": ConfKey("sitemap_max_mb"),
        "entry_lim": ConfKey("sitemap_max_urls"),
        "xml_tag": ConfKey("sitemap_tags", None, vocabulary.sitemap_tags, repeats=True),
    },
    "log": {
        "type": ConfKey("log_formats", "console"),
        "dir": ConfKey("log_dir"),
        "rewrite": ConfKey("log_rewrite", "off"),
        "max_log_cnt": ConfKey("log_keep", "100"),
        "csv_separator": ConfKey("csv_separator"),
        **{f"log_{log}": ConfKey(f"log_{log}", "off", values.boolean) for log in vocabulary.LOGS},
    },
}

_SECTION = re.compile(r"\[\s*([^\]]*?)\s*\]\s*(?:[#;].*)?")
# That program's own sample has `xml_tag` lines without an equals sign.
_ENTRY = re.compile(r"([\w.-]+)(?:\s*[=:]|\s)\s*(.*)")
_QUOTED = re.compile(r"""(["'“‘])(.*)["'”’]""")
_COMMENT = re.compile(r"(?:^|\s+)#.*|\s+;\s.*")


def has_sections(text: str) -> bool:
    return bool(re.search(rf"(?im)^\s*\[\s*({'|'.join(KEYS)})\s*\]", text))


def parse(text: str, source: str) -> Layer:
    """Read the file's text. A key that is left out takes that program's default. Raises `OptionError`."""
    found: dict[str, Any] = {}
    labels: dict[str, str] = {}
    for label, key, value in _entries(text, source):
        try:
            converted = key.convert(value)
        except ValueError as error:
            raise OptionError(f"{label}: {error}") from None
        if key.repeats:
            converted = found.get(key.option, ()) + converted
        elif found.get(key.option, converted) != converted:
            raise OptionError(f"{label}: it has another value already, at {labels[key.option]}")
        found[key.option] = converted
        labels[key.option] = label

    keys = [key for section in KEYS.values() for key in section.values()]
    found = {key.option: key.convert(key.default) for key in keys if key.default} | found
    warning = f"{source}: cert_verification is off, so TLS certificates are not checked"
    notices = {} if found["verify_tls"] else {"verify_tls": warning}
    return Layer(_as_options(found), lambda name: labels.get(name, f"{source}: {name}"), notices)


def _as_options(found: dict[str, Any]) -> dict[str, Any]:
    """Add the options that take more than one key, or no key, to decide."""
    options = {name: value for name, value in found.items() if name in ACCEPTED}
    if found["sitemap"] and "sitemap_dir" in found:
        options["sitemap"] = str(Path(found["sitemap_dir"], found["sitemap_name"] + ".xml"))
    return options | {
        "check_external": found["tags"] == "all",
        "delay_scope": "lane",
        "sitemap_numbered": True,
        "logs": [log for log in vocabulary.LOGS if found[f"log_{log}"]],
    }


def _entries(text: str, source: str) -> Iterator[tuple[str, ConfKey, str]]:
    """Yield each key that has a value, with a label that says where it stands."""
    section = None
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        place = f"{source}, line {number}"
        if not line or line.startswith(("#", ";")):
            continue
        if heading := _SECTION.fullmatch(line):
            section = heading[1].lower()
            if section not in KEYS:
                hint = nearest(section, KEYS)
                raise OptionError(f"{place}: unknown section {shown(section)}; did you mean [{hint}]?")
        elif entry := _ENTRY.fullmatch(line):
            name = entry[1].lower().replace("-", "_")
            if section is None or name not in KEYS[section]:
                raise OptionError(f"{place}: {_misplaced(name)}")
            if value := _bare(entry[2], name):
                yield f"{place}: {name}", KEYS[section][name], value
        else:
            raise OptionError(f"{place}: {shown(line)} is not KEY = VALUE, a [section] or a # comment")


def _bare(value: str, name: str) -> str:
    """Return a value without the quotes or the trailing comment that other INI files would allow."""
    if (name, value) != ("csv_separator", "#"):
        value = _COMMENT.sub("", value)
    quoted = _QUOTED.fullmatch(value)
    return quoted[2] if quoted else value


def _misplaced(name: str) -> str:
    known = nearest(name, {key for section in KEYS.values() for key in section})
    home = " or ".join(f"[{section}]" for section, keys in KEYS.items() if known in keys)
    if known == name:
        return f"{name} belongs under {home}"
    return f"unknown key {shown(name)}; did you mean {known!r}, under {home}?"
