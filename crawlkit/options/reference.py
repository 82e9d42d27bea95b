"""Prints docs/options.md: `python -m crawlkit.options.reference > docs/options.md`."""

import sys

from crawlkit.options.declaration import Option
from crawlkit.options.fields import ACCEPTED

_OPENING = """\
# Options

<!-- Written by `python -m crawlkit.options.reference > docs/options.md`. Edit crawlkit/options/ instead. -->

An option has the same name wherever you give it. A flag or an argument wins over a Scrapy setting, and a setting wins
over a [profile](profiles.md).

| Given as | Example |
|---|---|
| A flag | `crawlkit crawl example.com --max-depth 2` |
| A spider argument | `scrapy crawl site -a url=example.com -a max_depth=2` |
| A Python argument | `crawlkit.crawl("example.com", max_depth=2)` |
| A Scrapy setting | `CRAWLKIT_MAX_DEPTH = 2`, or `-s CRAWLKIT_MAX_DEPTH=2` |
| A line in a profile | `max_depth = 2` |

`crawlkit crawl --help` shows the usual options. The tables below show them all. A value with `…` is a
[list or a table](#values-as-text), and the last column says whether you can change the option when
[resuming](#resuming).
"""

_TABLE_HEAD = "| Option | Value | Default | Meaning | On resume |\n|---|---|---|---|---|\n"

_CLOSING = """\
## Values as text

| Kind | Written as |
|---|---|
| Boolean | `true`/`false`, `yes`/`no`, `on`/`off` or `1`/`0`, in any case. Flags also take `--no-graph` |
| List of words | With commas or spaces: `broken,bad_url`. `none` is the empty list |
| List of URLs | With whitespace. `sitemap_sources` also takes `robots,hierarchical` |
| List of rules or regexes | One on each line, never with commas |
| Table | One entry on each line. `cookies` also takes `a=1; b=2` |
| Size | `500000`, `10MB` (10,000,000 bytes) or `10MiB` (10,485,760) |
| Path | Relative to the current folder. `~` is the home folder, and empty text unsets it |

You can also write a list or a table as JSON, or repeat its flag. Lists are not merged: a flag replaces a profile's list
whole.

In `out`, `{date}` is today's date, as in `2025-01-31`. `{job}` is the id of the scrapyd job, or else `local`.

A file that an option names may be in UTF-8, in Windows-1252, or in UTF-16 with a byte-order mark.

## Credentials

crawlkit never stores, logs or quotes a password in `proxy` or `redis_url`, or the contents of
SECRETS.
Write `env:NAME` for a value, to keep it out of the shell's history and the process list:

```sh
crawlkit crawl staging.example.com --headers 'X-Preview-Key: env:PREVIEW_KEY' --auth env:STAGING_LOGIN --read-only
```

A `user:password@` in a start URL becomes `auth`, unless `auth` is given. With credentials, crawlkit follows links only
if you [allow them](signed-in.md#allowing-links) with `visit` or `read_only`.

## Resuming

`resume` takes the options that the crawl was started with. Give credentials again, and any extensions that were Python
objects.

| On resume | Meaning |
|---|---|
| fixed | The option shapes the result, so you cannot change it |
| reset | The option applies to one run, and is not carried over |
| (blank) | You may change the option |
"""


def page() -> str:
    sections: dict[str, str] = {}
    for name, option in ACCEPTED.items():
        sections.setdefault(option.group, f"## {option.group}\n\n{_TABLE_HEAD}")
        sections[option.group] += _row(name, option)
    secrets = ", ".join(f"`{name}`" for name, option in ACCEPTED.items() if option.secret)
    return "\n".join([_OPENING, *sections.values(), _CLOSING.replace("SECRETS", secrets)])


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
