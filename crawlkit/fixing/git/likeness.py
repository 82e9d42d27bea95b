"""Pairing the texts that a change took away with those that it brought, where one is the other, perhaps edited."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import pairwise
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)
Phrases = frozenset[tuple[str, str]]  # each word of a text, with the next

_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W_\u0e00-\u0eff\u3040-\u9fff]+")  # some scripts have no spaces
_LEAST_SHARE = 0.5  # of either text, as Git asks of a rename
_LEAST_SHARE_IF_GROWN = 0.8  # of the old text, in a new one of any length
_LEAST_PHRASES = 2
_LEAST_PHRASES_IF_GROWN = 8
_RIVAL = 0.85  # of the best score
_MOST_HOLDERS = 50  # a phrase in more texts tells none apart


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def phrases_of(words: Iterable[str]) -> Phrases:
    return frozenset(pairwise(words))


def pair_alike(
    before: Mapping[Key, Phrases], after: Mapping[Key, Phrases], kinship: Callable[[Key, Key], int]
) -> dict[Key, Key]:
    """Pair the texts that are each other's best match. `kinship` decides between rivals, if it can."""
    holders = defaultdict(list)
    for new, phrases in after.items():
        for phrase in phrases:
            holders[phrase].append(new)
    common = {phrase for phrase, keys in holders.items() if len(keys) > _MOST_HOLDERS}
    sizes = {new: len(phrases - common) for new, phrases in after.items()}
    scores = {}
    for old, phrases in before.items():
        own = phrases - common
        for new, shared in Counter(new for phrase in own for new in holders.get(phrase, ())).items():
            if _is_alike(shared, len(own), sizes[new]):
                scores[old, new] = shared / (len(own) + sizes[new])
    return _mutual_best(scores, kinship)


def pair_equal(
    before: Mapping[Key, Hashable], after: Mapping[Key, Hashable], kinship: Callable[[Key, Key], int]
) -> dict[Key, Key]:
    """Pair the keys that have equal values. `kinship` decides between rivals, if it can."""
    holders = defaultdict(list)
    for new, value in after.items():
        holders[value].append(new)
    scores = {}
    for old, value in before.items():
        if len(equal := holders.get(value, [])) <= _MOST_HOLDERS:
            scores.update({(old, new): 1.0 for new in equal})
    return _mutual_best(scores, kinship)


def _is_alike(shared: int, old_size: int, new_size: int) -> bool:
    if shared >= _LEAST_PHRASES_IF_GROWN and shared >= _LEAST_SHARE_IF_GROWN * old_size:
        return True
    return shared >= _LEAST_PHRASES and shared >= _LEAST_SHARE * max(old_size, new_size)


def _mutual_best(scores: Mapping[tuple[Key, Key], float], kinship: Callable[[Key, Key], int]) -> dict[Key, Key]:
    of_old = defaultdict(list)
    of_new = defaultdict(list)
    for pair in scores:
        of_old[pair[0]].append(pair)
        of_new[pair[1]].append(pair)

    def winner(pairs: list[tuple[Key, Key]]) -> tuple[Key, Key] | None:
        best = max(scores[pair] for pair in pairs)
        rivals = {pair: kinship(*pair) for pair in pairs if scores[pair] >= _RIVAL * best}
        closest = max(rivals.values())
        winners = [pair for pair in rivals if rivals[pair] == closest]
        return winners[0] if len(winners) == 1 else None

    chosen_by_new = set(map(winner, of_new.values()))
    return dict(pair for pair in map(winner, of_old.values()) if pair and pair in chosen_by_new)
