"""Prints docs/options.md: `python -m crawlkit.options.reference > docs/options.md`."""

import sys
from itertools import groupby

from crawlkit.options.declaration import Option
from crawlkit.options.fields import DECLARED

_OPENING = """\
# Options

<!-- Written by `python -m crawlkit.options.reference > docs/options.md`. Edit crawlkit/options/ instead. -->

An option has one name everywhere. An argument beats a setting, which beats a [profile](profiles.md), which
beats the default.

| Given as | Example |
|---|---|
| A flag | `crawlkit crawl example.com --max-depth 2` |
| A spider argument | `scrapy crawl site -a url=example.com -a max_depth=2` |
| A Python argument | `crawlkit.crawl("example.com", max_depth=2)` |
| A Scrapy setting | `CRAWLKIT_MAX_DEPTH = 2`, or `-s CRAWLKIT_MAX_DEPTH=2` |
| A line in a profile | `max_depth = 2` |

An unknown option or a bad value stops the run before any request, with one line and exit code 2.
"""

_CLOSING = """\
## Values as text

| Kind | Written as |
|---|---|
| Boolean | `true`/`false`, `yes`/`no`, `on`/`off` or `1`/`0`, in any case; flags also take `--no-graph` |
| List of words | With commas or spaces: `broken,bad_url`. `none` is the empty list |
| List of URLs | With whitespace. `sitemap_sources` also takes commas beside its two words |
| List of rules or regexes | One a line, never with commas |
| Table | One entry a line. `cookies` also takes `a=1; b=2` |
| Size | `500000`, `10MB` (10,000,000 bytes) or `10MiB` (10,485,760) |
| Path | Relative to the current folder; `~` is the home folder. Empty text unsets it |

Any list or table may be JSON, and its flag may repeat. A list or table from a higher layer replaces a lower
layer's; they are not merged. In `out`, `{date}` is today as `2025-01-31`, and `{job}` is the scrapyd job's
id, or `local`.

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
so another value for it is refused. One marked *reset* applies to one run and is not carried over. The others
may change. Credentials, and extensions given as Python objects, must be given again.

## The `urls_file` format

A plain list has one URL a line. A sitemap (`.xml` or `.xml.gz`, but not an index) is a list too. In a table, the
first column of URLs holds the start URLs and the second, if there is one, where each should redirect to. Columns
without URLs are ignored.

```csv
Old URL,New URL,Note
https://example.com/team.php,https://example.com/about/,moved in May
/contact.php,/contact/,
```

- crawlkit does not guess between columns. It stops and names them if more than two hold URLs, if the headings
  suggest another order (`New URL,Old URL`), or if the second is something else, such as `Canonical`. Choose with
  `--urls-columns "Old URL,Final URL"`, or by number from 1. A single column is read as a plain list.
- A path such as `/contact.php` is on the site of the first `url`. A target path is on its own row's site.
  A `user:password@` in the file is dropped; give `auth` instead.
- The file may be UTF-8, UTF-16 or Windows-1252, with commas, semicolons, tabs, bars or spaces between
  columns. A workbook (`.xlsx`, `.ods`) must be saved as CSV first.
- Accents are kept as written, as in a browser: `é` as one character and as two make different URLs.
- Titles and headings above the first URL, blank rows and lines that start with `#` are passed over. Any other
  row without a URL is an error that names its line.
- A comma in a plain list stays part of its URL. If no line shows that the file has columns (by a heading, a
  quote, a space or a second URL), it is read as a plain list; a first line `sep=,` says otherwise.
"""


def page() -> str:
    sections = [
        f"## {title}\n\n| Option | Value | Default | Meaning | On resume |\n|---|---|---|---|---|\n"
        + "".join(_row(name, option) for name, option in members)
        for title, members in groupby(DECLARED.items(), key=lambda item: item[1].group.title)
    ]
    return "\n".join([_OPENING, *sections, _CLOSING])


def _row(name: str, option: Option) -> str:
    cells = [
        f"`{name}`",
        f"`{option.value_type.metavar}`" + ("…" if option.value_type.repeatable else ""),
        option.default_text and f"`{option.default_text}`",
        option.help,
        "" if option.on_resume == "free" else option.on_resume,
    ]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(page().encode())
