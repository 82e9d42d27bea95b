"""The options as command-line flags: `max_depth` is `--max-depth`."""

import argparse
import re
from collections.abc import Sequence
from typing import Any

from crawlkit.errors import OptionError
from crawlkit.options import addresses, values
from crawlkit.options.declaration import Option
from crawlkit.options.fields import ACCEPTED
from crawlkit.options.layers import hint


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


_NAMES = {flag(name): name for name in ACCEPTED}
_NEGATIONS = {flag(f"no_{name}"): name for name, option in ACCEPTED.items() if option.value_type.switch}
_VERBOSE = "show Scrapy's debug log"
_HELP_ALL = "show every option"
_LYCHEE_LETTERS = {
    "-b": "base_url",
    "-c": "config",
    "-E": "exclude_all_private",
    "-f": "format",
    "-H": "header",
    "-i": "insecure",
    "-m": "max_redirects",
    "-n": "no_progress",
    "-o": "output",
    "-q": "quiet",
    "-r": "retry_wait_time",
    "-t": "timeout",
    "-u": "user_agent",
}


def add_flags(parser: argparse.ArgumentParser, positional: str = "url") -> None:
    """Add every option to the parser, for its help and for `parse_flags`. Bare words go to the `positional` one."""
    parser.allow_abbrev = False
    metavar = ACCEPTED[positional].value_type.metavar
    parser.add_argument("words", nargs="*", metavar=metavar, help=f"what to look at; the same as {flag(positional)}")
    titles = dict.fromkeys(option.group for option in ACCEPTED.values())
    groups = {title: parser.add_argument_group(title) for title in titles}
    for name, option in ACCEPTED.items():
        group = groups[option.group]
        group.add_argument(
            flag(name),
            action="append" if option.value_type.repeatable else "store",
            nargs="?" if option.value_type.switch else None,
            metavar=option.value_type.metavar,
            default=argparse.SUPPRESS,
            help=_help(name, option),
        )


def add_common_flags(parser: argparse.ArgumentParser, command: str) -> None:
    """Add what `crawl` and `check` have beside the options: a short and a long help, and `--verbose`."""
    parser.add_argument("-h", "--help", action=_ShortHelp, nargs=0, const=command, help="show the usual options")
    parser.add_argument("--help-all", action="help", help=_HELP_ALL)
    parser.add_argument("-v", "--verbose", action="store_true", help=_VERBOSE)


class _ShortHelp(argparse.Action):
    """Prints the usual options of the command in `const`, one a line."""

    def __call__(self, parser: argparse.ArgumentParser, *ignored: Any) -> None:
        texts = {}
        for name, option in ACCEPTED.items():
            if option.usual and self.const in option.usual.commands:
                spelt = flag(name) if option.value_type.switch else f"{flag(name)} {option.value_type.metavar}"
                texts[spelt] = option.usual.help
        texts |= {"-v, --verbose": _VERBOSE, "--help-all": _HELP_ALL}
        width = max(map(len, texts))
        lines = "\n".join(f"  {spelt:{width}}  {text}" for spelt, text in texts.items())
        print(f"{parser.format_usage()}\n{parser.description}\n\nusual options:\n{lines}\n\n{parser.epilog}")
        parser.exit()


def parse_flags(
    argv: Sequence[str],
    parser: argparse.ArgumentParser,
    namespace: argparse.Namespace | None = None,
    positional: str = "url",
) -> dict[str, Any]:
    """Return the options that `argv` gives, as arguments for `resolve`. Raises `OptionError`.

    `parser` has been through `add_flags`. The values of its own flags are left in `namespace`.
    """
    parsed, rest = parser.parse_known_args(_with_values_attached(argv, positional), namespace)
    # argparse fills a positional from one run of words, so URLs after a later flag are in `rest`.
    typed = [word for word in [*parsed.words, *rest] if word != "--"]
    for word in typed:
        if word.startswith("-"):
            unknown = word.partition("=")[0]
            raise OptionError(f"unknown flag {values.shown(unknown)}; {_hint(unknown)}")
    given = {name: value for name, value in vars(parsed).items() if name in ACCEPTED}
    if typed:
        given[positional] = [*typed, *given.get(positional, [])]
    return {name: all_members(name, value) if isinstance(value, list) else value for name, value in given.items()}


def _hint(unknown: str) -> str:
    name = _LYCHEE_LETTERS.get(unknown, unknown.lstrip("-"))
    return hint(name, flag, [*ACCEPTED, *(f"no_{switch}" for switch in _NEGATIONS.values())])


def _help(name: str, option: Option) -> str:
    notes = [f"default: {option.default_text}"] if option.default_text else []
    if option.value_type.repeatable:
        notes.append("may repeat")
    if option.value_type.switch and option.default is not False:
        notes.append(f"off with {flag('no_' + name)}")
    text = option.help.replace("`", "") + (f" ({'; '.join(notes)})" if notes else "")
    return text.replace("%", "%%")


def _with_values_attached(argv: Sequence[str], positional: str) -> list[str]:
    """Spell each option as `--flag=value`.

    Left alone, argparse would take a URL for a switch's value, and a regex like `-old$` for a flag.
    """
    words = list(argv)
    attached = []
    while words and words[0] != "--":
        word = words.pop(0)
        head, sign, value = word.partition("=")
        head = head.replace("_", "-")
        if head in _NEGATIONS:
            if sign:
                raise OptionError(f"{head} takes no value; did you mean {flag(_NEGATIONS[head])}={value}?")
            word = f"{flag(_NEGATIONS[head])}=false"
        elif name := _NAMES.get(head):
            if not sign:
                value = _take_value(name, words, positional)
            word = f"{head}={value}"
        attached.append(word)
    return attached + words


def _take_value(name: str, words: list[str], positional: str) -> str:
    """Return the value of a flag that has no `=`, and take it off the words that follow."""
    value_type = ACCEPTED[name].value_type
    if words and _is_value(words[0], name, positional):
        return words.pop(0)
    if value_type.switch:
        return "true"
    raise OptionError(f"{flag(name)} needs a value: {flag(name)} {value_type.metavar}")


def _is_value(word: str, name: str, positional: str) -> bool:
    """Tell whether the word after an option's flag belongs to it."""
    if not ACCEPTED[name].value_type.switch:
        return not word.startswith("--")
    if word.lower() in values.BOOLEANS:
        return True
    if positional != "url" or word.startswith("-") or re.search("://|@", word):
        return False
    if ACCEPTED[name].value_type.path and word.lower().endswith((".xml", ".xml.gz")):
        return True
    try:
        addresses.url(word)
    except ValueError:
        return True  # it is no start URL, so any complaint about it should name this option
    return False


def all_members(name: str, occurrences: list[str]) -> str | list[Any]:
    """Join the occurrences of a flag into one value. Each may be a JSON list of its own."""
    if len(occurrences) == 1:
        return occurrences[0]
    try:
        return [member for text in occurrences for member in values.members(text)]
    except ValueError as error:
        raise OptionError(f"{name}: {error}") from None
