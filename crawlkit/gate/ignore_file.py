"""An `ignore_file`: a regex a line, with comments."""

from unicodedata import normalize

from crawlkit.options.values import regex
from crawlkit.text.files import lines_without_comments, read_text


def read_ignore_file(path: str) -> dict[int, str]:
    """Line number -> regex. Raises `ValueError` with the reason."""
    patterns = {}
    for number, line in lines_without_comments(read_text(path)):
        try:
            patterns[number] = regex(normalize("NFC", line))
        except ValueError as error:
            raise ValueError(f"{path}, line {number}: {error}") from None
    return patterns
