"""`crawlkit fix`: mend the links whose right address is certain, in the files that the site is built from."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from crawlkit import urls
from crawlkit.core.ending import open_source
from crawlkit.errors import OptionError, StorageError
from crawlkit.exporters.places import with_paths
from crawlkit.exporters.source import StoredCrawl
from crawlkit.fixing.mending import Mending, describe
from crawlkit.fixing.queries import without_source
from crawlkit.text import counted, printable

_EXAMPLES = """examples:
  crawlkit crawl https://example.com/ --folder public --sources docs --out crawls/build
  crawlkit fix crawls/build
  crawlkit fix crawls/build --write
  crawlkit fix crawls/build --guess

The diff goes to standard output. What was left, and why, goes to standard error."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument("out", metavar="OUT", type=Path, help="a crawl that had --sources: its folder or its database")
    parser.add_argument("--write", action="store_true", help="change the files, besides printing the diff")
    parser.add_argument("--guess", action="store_true", help="also apply what is only alike, such as a likely typo")


def run(args: argparse.Namespace) -> int:
    source = open_source(args.out)
    with source.database:
        rules = list(_rules_for_removed_pages(source))
        if not source.options.sources and not rules:
            raise OptionError("the crawl does not know the site's source files; crawl again with --sources DIR")
        code = _mend(source, args.write, args.guess) if source.options.sources else 0
    if rules:
        _say("", "For the pages that were removed, add to _redirects:", *rules)
    return code


def _mend(source: StoredCrawl, write: bool, guess: bool) -> int:
    """Print the stored edits as a diff, apply them if `write`, and return the exit code."""
    mending = Mending(source, write, guess)
    mending.print_diff()  # only now, so that a closed pipe cannot stop the writing halfway
    lines = [f"  {describe(edit)}" for edit in mending.left]
    for kind, url, count in without_source(source.database):
        lines.append(f"  {url} ({kind}): the source of {counted(count, 'place')} is not known")
    if lines:
        _say("Left as it is:", *map(with_paths, lines))
        for note in source.database.get("git_notes", ()):
            _say(f"Note: {note}")
    _say(mending.outcome("--write"))
    if guesses := sum(edit.is_guess for edit in mending.left):
        _say(f"--guess would also change {counted(guesses, 'link')}; read its diff before you write it")
    return StorageError.exit_code if mending.has_failed else 0


def _rules_for_removed_pages(source: StoredCrawl) -> Iterator[str]:
    """Yield a line of `_redirects` for each page that was removed since the baseline."""
    for finding in source.results.findings("removed_page", referrers=0):
        if "?" in finding.url or not finding.suggestion:
            yield f"# {finding.url.removeprefix(urls.origin(finding.url))} needs a rule of your own"
        else:
            yield f"{urls.path(finding.url)} {finding.suggestion.removeprefix(urls.origin(finding.url))} 301"


def _say(*lines: str) -> None:
    print(*map(printable, lines), sep="\n", file=sys.stderr)
