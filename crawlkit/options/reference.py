"""Prints docs/options.md: `python -m crawlkit.options.reference > docs/options.md`."""

import sys

from crawlkit.options.declaration import Option
from crawlkit.options.fields import ACCEPTED

_OPENING = """\
# Options

<!-- Written by `python -m crawlkit.options.reference > docs/options.md`. Edit crawlkit/options/ instead. -->

An option has the same name wherever you give it. A flag or argument overrides a Scrapy setting, and a setting
overrides a [profile](profiles.md).

| Given as | Example |
|---|---|
| A flag | `crawlkit crawl example.com --max-depth 2` |
| A spider argument | `scrapy crawl site -a url=example.com -a max_depth=2` |
| A Python argument | `crawlkit.crawl("example.com", max_depth=2)` |
| A Scrapy setting | `CRAWLKIT_MAX_DEPTH = 2`, or `-s CRAWLKIT_MAX_DEPTH=2` |
| A line in a profile | `max_depth = 2` |
"""

_TABLE_HEAD = "| Option | Value | Default | Meaning | On resume |\n|---|---|---|---|---|\n"

_CLOSING = """\
## Values as text

| Kind | Written as |
|---|---|
| Boolean | `true`/`false`, `yes`/`no`, `on`/`off` or `1`/`0`, in any case; flags also take `--no-graph` |
| List of words | With commas or spaces: `broken,bad_url`. `none` is the empty list |
| List of URLs | With whitespace. `sitemap_sources` also takes `robots,hierarchical` |
| List of rules or regexes | One on each line, never with commas |
| Table | One entry on each line. `cookies` also takes `a=1; b=2` |
| Size | `500000`, `10MB` (10,000,000 bytes) or `10MiB` (10,485,760) |
| Path | Relative to the current folder; `~` is the home folder. Empty text unsets it |

You can also write any list or table as JSON, or repeat its flag. If a list or table is given in two ways, such
as in a profile and as a flag, the one that overrides replaces the other whole.

In `out`, `{date}` is today's date, as in `2025-01-31`. `{job}` is the id of the scrapyd job, or else `local`.

## Credentials

`headers`, `host_headers`, `auth`, `cookies`, `login`, what `cookies_file` holds, and a password in `proxy` or
`redis_url` are never stored, logged or quoted in a message.
Write `env:NAME` for a value to keep it out of the shell's history and the process list:

```sh
crawlkit crawl staging.example.com --headers 'X-Preview-Key: env:PREVIEW_KEY' --auth env:STAGING_LOGIN
```

A `user:password@` in a start URL becomes `auth`, unless `auth` is given.

## Resuming

`resume` takes the options that the crawl was started with. An option marked *fixed* above shapes the result,
so you cannot change it. One marked *reset* applies to a single run and is not carried over. You may change the
others. You must give [credentials](#credentials) again, and extensions that were Python objects.
"""


def page() -> str:
    sections: dict[str, str] = {}
    for name, option in ACCEPTED.items():
        sections.setdefault(option.group, f"## {option.group}\n\n{_TABLE_HEAD}")
        sections[option.group] += _row(name, option)
    return "\n".join([_OPENING, *sections.values(), _CLOSING])


def _row(name: str, option: Option) -> str:
    cells = [
        f"`{name}`",
        f"`{option.value_type.metavar}`" + ("…" if option.value_type.repeatable else ""),
        option.default_text and f"`{option.default_text}`",
        option.help,
        "" if option.on_resume == "free" else str(option.on_resume),
    ]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(page().encode())
