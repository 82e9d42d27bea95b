"""The flags that `crawl` and `check` have beside the options: `--verbose`, and a short and a long help."""

import argparse
from typing import Any

from crawlkit.options.flags import usual_flags

_OWN_FLAGS = {
    "-v, --verbose": "show Scrapy's debug log",
    "--help-all": "show every option",
}


class _ShortHelp(argparse.Action):
    """Prints the usual options of the command in `const`, one a line."""

    def __call__(self, parser: argparse.ArgumentParser, *ignored: Any) -> None:
        flags = [*usual_flags(self.const), *_OWN_FLAGS.items()]
        width = max(len(flag) for flag, _ in flags)
        lines = "\n".join(f"  {flag:{width}}  {text}" for flag, text in flags)
        print(f"{parser.format_usage()}\n{parser.description}\n\nusual options:\n{lines}\n\n{parser.epilog}")
        parser.exit()


def add_common_flags(parser: argparse.ArgumentParser, command: str) -> None:
    parser.add_argument("-h", "--help", action=_ShortHelp, nargs=0, const=command, help="show the usual options")
    parser.add_argument("--help-all", action="help", help=_OWN_FLAGS["--help-all"])
    parser.add_argument("-v", "--verbose", action="store_true", help=_OWN_FLAGS["-v, --verbose"])
