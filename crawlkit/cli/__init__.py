"""The `crawlkit` command. Scrapy is imported only once a crawl starts, so that `--help` is quick."""

import argparse
import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from crawlkit import __version__
from crawlkit.errors import CrawlkitError, OptionError
from crawlkit.text import printable
from crawlkit.text.files import keeping_pipes
from crawlkit.workers.garbage import collect_seldom

_COMMANDS = {
    "crawl": "Map a site, and write its graph, sitemap, summary and findings",
    "check": "Check the links in Markdown and HTML files, where they are",
    "fix": "Mend the links of a stored crawl in the site's source files",
    "report": "Write a stored crawl's files again, or export it in another format",
    "diff": "Compare two crawls",
}
_EXAMPLES = """examples:
  crawlkit crawl https://example.com
  crawlkit crawl --folder public --profile ci
  crawlkit check README.md docs
  crawlkit report crawls/example.com --format junit
  crawlkit diff crawls/last-week crawls/today

`crawlkit COMMAND --help` lists a command's usual options."""


class _Parser(argparse.ArgumentParser):
    """Raises `OptionError` for bad usage, where argparse would print the usage and exit."""

    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code."""
    if argv is None:  # the process is ours
        collect_seldom()
        atexit.register(gc.freeze)  # or the last collection would walk all that the crawl has left
        _let_any_text_be_printed()
    try:
        with keeping_pipes():  # a command may resolve its options several times
            return _run(list(sys.argv[1:] if argv is None else argv))
    except CrawlkitError as error:
        print(f"crawlkit: error: {printable(str(error))}", file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        return CrawlkitError.exit_code
    except OSError as error:
        if not _is_closed_pipe(error):
            raise
        # As under `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CrawlkitError.exit_code


def _is_closed_pipe(error: OSError) -> bool:
    if sys.platform == "win32" and error.errno == errno.EINVAL:  # its name for one
        return error.filename is None
    return isinstance(error, BrokenPipeError)


def _let_any_text_be_printed() -> None:
    """Write UTF-8 to a pipe or a file on Windows, and elsewhere escape what the chosen encoding lacks.

    Windows would use its code page there, which holds the letters of a few languages only.
    """
    takes_utf8 = sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if takes_utf8 else None, errors="backslashreplace")


def _run(words: list[str]) -> int:
    if not words or words[0].startswith("-"):
        overview = _overview()
        overview.parse_args(words)
        overview.print_help(sys.stderr)
        return OptionError.exit_code
    name, *rest = words
    if name not in _COMMANDS:
        from crawlkit.text.spelling import nearest

        is_url = any(sign in name for sign in ".:/")
        meant = f"crawl {name}" if is_url else nearest(name, _COMMANDS)
        raise OptionError(f"{name!r} is not a command; did you mean `crawlkit {meant}`?")
    command = import_module(f"{__name__}.{name}")
    parser = _Parser(
        f"crawlkit {name}",
        description=_COMMANDS[name] + ".",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        conflict_handler="resolve",  # a command may bring a --help of its own
    )
    command.add_arguments(parser)
    # A command that takes options parses its words itself.
    args = command.parse(parser, rest) if hasattr(command, "parse") else parser.parse_args(rest)
    return int(command.run(args))


def _overview() -> argparse.ArgumentParser:
    commands = "\n".join(f"  {name:8}{summary}" for name, summary in _COMMANDS.items())
    parser = _Parser(
        "crawlkit",
        usage="crawlkit COMMAND [options]",
        description=f"Map a website: its link graph, its sitemap and its broken links.\n\ncommands:\n{commands}",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"crawlkit {__version__}")
    return parser
