"""Guessing which word a user meant."""

from collections.abc import Iterable


def nearest(word: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches  # only a mistake needs it

    return get_close_matches(word.lower(), list(choices), n=1, cutoff=0)[0]
