"""Which columns of `urls_file` hold the URLs and their targets. Where that is in doubt, the user must say."""

import re
from collections.abc import Sequence

from crawlkit.inputs.sheet import FILE_NAME, Row, is_url
from crawlkit.options.values import shown

# Words of a heading. Old and new are also known in the languages that migration sheets most often come in.
_SOURCE = re.compile(r"old|from|source|original|previous|legacy|before|alte?|ancien(ne)?|antig[ou]a?|vecchi[ao]|oude?")
_TARGET = re.compile(r"new|to|target|destination|expected|final|after|neue?|nouve(au|lle)|n(ue|uo|o)v[ao]|nieuwe?")
_NO_TARGET = re.compile(
    r"canonical|referr?(er|ing)|parent|found|linked|inlinks?|images?|thumbnail|hreflang|alternate|amp(html)?|rel"
    r"|sitemap|encoded|ticket|notes?|comments?"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_MOST_NAMED = 12


def choose(header: list[str], body: list[Row], given: Sequence[str]) -> tuple[int, int | None]:
    """The index of the URLs' column, and that of their targets' if there is one. Raises `ValueError`."""
    width = max(len(header), *(len(row.cells) for row in body))
    headings = header + [""] * (width - len(header))
    columns = [_named(name, headings) for name in given] or _evident(headings, body)
    if columns[1:] == columns[:1]:
        raise ValueError(f"urls_columns names column {_label(headings, columns[0])} twice")
    return columns[0], next(iter(columns[1:]), None)


def _named(name: str, headings: list[str]) -> int:
    found = [column for column, heading in enumerate(headings) if _plain(heading) == _plain(name) != ""]
    if len(found) == 1:
        return found[0]
    if not found and name.isdecimal() and 1 <= int(name) <= len(headings):
        return int(name) - 1
    problem = "several columns are" if found else "no column is"
    columns = _labels(headings, found or range(len(headings)))
    raise ValueError(f"{problem} called {shown(name)}; give urls_columns a heading or a number of these: {columns}")


def _evident(headings: list[str], body: list[Row]) -> list[int]:
    columns = [column for column in range(len(headings)) if _holds_urls(body, column)] or body[0].url_columns()
    if len(columns) == 1:  # targets that are all mistyped must be refused, not passed over
        columns += [column for column in range(columns[0] + 1, len(headings)) if _meant_as_targets(headings[column])]
    if len(columns) > 2:
        doubt = f"{len(columns)} columns hold URLs"
    elif len(columns) == 2 and _age(headings[columns[0]]) > _age(headings[columns[1]]):
        doubt = "the headings suggest that the targets come first"
    elif len(columns) == 2 and _has_word(headings[columns[1]], _NO_TARGET):
        doubt = "the second column of URLs does not seem to hold redirect targets"
    else:
        return columns
    by_age = sorted(columns, key=lambda column: _age(headings[column]))
    raise ValueError(
        f"{doubt}: {_labels(headings, columns)}; choose with urls_columns, as in {by_age[0] + 1} for a plain list "
        f"or {by_age[0] + 1},{by_age[-1] + 1} for URLs and where they should redirect to"
    )


def _holds_urls(body: list[Row], column: int) -> bool:
    """Whether at least half its cells were meant as URLs. A note may hold one now and then."""
    cells = [cell for row in body if (cell := row.cell(column))]
    meant = sum(bool(is_url(cell) or FILE_NAME.fullmatch(cell) or re.match(r"\w+:/", cell)) for cell in cells)
    return bool(meant) and 2 * meant >= len(cells)


def _meant_as_targets(heading: str) -> bool:
    """`New URL` is, and `Time to first byte` is not."""
    words = [word for word in _words(heading) if not re.fullmatch(r"ur[li]s?|redirects?|address|link|page|path", word)]
    return len(words) == 1 and bool(_TARGET.fullmatch(words[0]))


def _age(heading: str) -> int:
    """-1 for a heading of old URLs, 1 for one of new URLs, and 0 for any other."""
    return -1 if _has_word(heading, _SOURCE) else int(_has_word(heading, _TARGET))


def _has_word(heading: str, pattern: re.Pattern[str]) -> bool:
    return any(map(pattern.fullmatch, _words(heading)))


def _words(heading: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(heading)]


def _plain(heading: str) -> str:
    return re.sub(r"[\s_-]+", "", heading).casefold()


def _label(headings: list[str], column: int) -> str:
    return f"{column + 1} ({shown(headings[column])})" if headings[column] else str(column + 1)


def _labels(headings: list[str], columns: Sequence[int]) -> str:
    more = f" and {len(columns) - _MOST_NAMED} more" if len(columns) > _MOST_NAMED else ""
    return ", ".join(_label(headings, column) for column in columns[:_MOST_NAMED]) + more
