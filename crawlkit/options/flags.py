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


def usual_flags(command: str) -> list[tuple[str, str]]:
    """The flags for a command's short help, each with its value's name and its text."""
    found = []
    for name, option in ACCEPTED.items():
        if option.usual and command in option.usual.commands:
            spelt = flag(name) if option.value_type.switch else f"{flag(name)} {option.value_type.metavar}"
            found.append((spelt, option.usual.help))
    return found


def parse_flags(
    argv: Sequence[str],
    parser: argparse.ArgumentParser,
    namespace: argparse.Namespace | None = None,
    positional: str = "url",
) -> dict[str, Any]:
    """The options that `argv` gives, as arguments for `resolve`. Raises `OptionError`.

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
    if option.value_type.switch and option.default_text != "false":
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
            if not sign and words and _is_value(words[0], name, positional):
                value = words.pop(0)
            elif not sign and ACCEPTED[name].value_type.switch:
                value = "true"
            elif not sign:
                raise OptionError(f"{head} needs a value: {head} {ACCEPTED[name].value_type.metavar}")
            word = f"{head}={value}"
        attached.append(word)
    return attached + words


def _is_value(word: str, name: str, positional: str) -> bool:
    """Whether the word after an option's flag belongs to it."""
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
    """Each occurrence of a flag may be a JSON list of its own."""
    if len(occurrences) == 1:
        return occurrences[0]
    try:
        return [member for text in occurrences for member in values.members(text)]
    except ValueError as error:
        raise OptionError(f"{name}: {error}") from None
