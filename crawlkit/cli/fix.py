"""`crawlkit fix`: mend the links whose right address is certain, in the files that the site is built from."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from crawlkit import urls
from crawlkit.core.ending import open_source
from crawlkit.errors import OptionError, StorageError
from crawlkit.exporters.source import StoredCrawl
from crawlkit.fixing.patch import FileChange, Project, plan
from crawlkit.fixing.queries import Edit, stored_edits, without_source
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
    edits = stored_edits(source.database)
    project = Project.find(source.options.sources, Path(source.database.get("working_folder", "")), edits)
    changes, left = plan(edits, project, guess)
    done = []
    for change in changes:
        try:
            if write:
                change.write()
        except OSError as error:
            reason = f"the file cannot be written: {error.strerror}"
            left += [edit._replace(new=None, reason=reason) for edit in change.edits]
        else:
            done.append(change)
    for change in done:  # only now, so that a closed pipe cannot stop the writing halfway
        _print_diff(change.diff())
    _say_what_is_left(source, left)
    _say(_outcome(done, write))
    if guesses := sum(edit.is_guess for edit in left):
        _say(f"--guess would also change {counted(guesses, 'link')}; read its diff before you write it")
    return StorageError.exit_code if len(done) < len(changes) else 0


def _say_what_is_left(source: StoredCrawl, left: list[Edit]) -> None:
    lines = [
        f"  {edit.source}: {edit.old.decode(errors='replace')}: {edit.reason}"
        for edit in sorted(left, key=lambda edit: (edit.source.file, edit.start))
    ]
    for kind, url, count in without_source(source.database):
        lines.append(f"  {url} ({kind}): the source of {counted(count, 'place')} is not known")
    if lines:
        _say("Left as it is:", *lines)


def _outcome(done: list[FileChange], was_written: bool) -> str:
    if not done:
        return "Nothing to mend"
    edits = [edit for change in done for edit in change.edits]
    amount = f"{counted(len(edits), 'link')} in {counted(len(done), 'file')}"
    if guessed := sum(edit.is_guess for edit in edits):
        amount += f", {guessed:,} by a guess"
    return f"Mended {amount}" if was_written else f"--write would mend {amount}"


def _rules_for_removed_pages(source: StoredCrawl) -> Iterator[str]:
    """Yield a line of `_redirects` for each page that was removed since the baseline."""
    for finding in source.results.findings("removed_page", referrers=0):
        if "?" in finding.url or not finding.suggestion:
            yield f"# {finding.url.removeprefix(urls.origin(finding.url))} needs a rule of your own"
        else:
            yield f"{urls.path(finding.url)} {finding.suggestion.removeprefix(urls.origin(finding.url))} 301"


def _print_diff(diff: bytes) -> None:
    """Print a diff: byte for byte, as a patch needs it, but for a terminal without control characters."""
    if sys.stdout.isatty():
        lines = diff.decode(errors="replace").replace("\r\n", "\n").expandtabs().split("\n")
        diff = "\n".join(map(printable, lines)).encode()
    sys.stdout.buffer.write(diff)
    sys.stdout.buffer.flush()


def _say(*lines: str) -> None:
    print(*map(printable, lines), sep="\n", file=sys.stderr)
