"""Find a number in text that was written for people, in the common notations."""

import math
import re
import unicodedata
from decimal import Decimal

_GROUP = r"(?!0)\d{1,3}"
# Each notation has two groups, the whole part and the fraction. The first that fits wins.
_NOTATIONS = (
    rf"({_GROUP}(?:,\d\d)*(?:,\d{{3}})+)(?!\d)(?:\.(\d+))?",  # 1,234.50 and 1,23,456.50
    rf"({_GROUP}(?:\.\d{{3}}){{2,}})(?!\d)(?:,(\d+))?",  # 1.234.567
    rf"({_GROUP}\.\d{{3}}),(\d+)",  # 1.234,50
    rf"({_GROUP}(?:[ \u00a0\u2009\u202f'’]\d{{3}})+)(?!\d)(?:[.,](\d+))?",  # 1 234,50 and 1'234.50
    r"(\d+),(\d++)(?!,\d)",  # 1,5 but not the list 1,5,9
    r"(\d+)(?:\.(\d+))?",
    r"(?<![\w.])()\.(\d+)",  # .5 but not No.5
)
_NUMBER = re.compile("|".join(_NOTATIONS))
# A minus starts a word, and only a currency sign (as in -$5 or -R$ 5) may part it from its number.
_MINUS = re.compile(r"(?<![\w-])[-\u2212\u2013](?:[A-Z]{0,2}(\S)\s?)?\Z")


def first_number(text: str) -> Decimal | None:
    """The first number in the text, or None if there is none or a float could not hold it."""
    match = _NUMBER.search(text)
    if not match:
        return None
    whole, *fraction = (group for group in match.groups() if group is not None)
    minus = _MINUS.search(text, max(0, match.start() - 5), match.start())
    sign = "-" if minus and (not minus[1] or unicodedata.category(minus[1]) == "Sc") else ""
    digits = re.sub(r"\D", "", whole)
    number = Decimal(f"{sign}{digits}.{''.join(fraction)}")
    return number if math.isfinite(number) else None
