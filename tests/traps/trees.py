"""Random finite trees, whose pages are copies of one another or nearly empty."""

from random import Random
from urllib.parse import urlencode

from tests.support.applications.application import prose
from tests.traps.shapes import article, page

WORDS = prose("few words", 9).split()
_MOST_LEVELS = 25


def _own_names(path, count, number, rng):
    return [f"{path}{prose(number + n, 1)}{'x' * n}/" for n in range(count)]


def _few_names(path, count, number, rng):
    return [f"{path}{word}/" for word in rng.sample(WORDS, count) if not path.endswith(f"/{word}/" + f"{word}/")]


def _unused_names(path, count, number, rng):
    """Like filters, but for their number."""
    unused = [word for word in WORDS[:8] if f"/{word}/" not in path]
    return [f"{path}{word}/" for word in rng.sample(unused, min(count, len(unused)))]


def _numbered(path, count, number, rng):
    return [f"{path}{n}/" for n in range(count) if not path.endswith(f"/{n}/{n}/")]


def _flat(path, count, number, rng):
    return [f"/node/{number + n}" for n in range(count)]


def _by_query(path, count, number, rng):
    return [f"/index.php?id={number + n}" for n in range(count)]


def _by_longer_query(path, count, number, rng):
    level = WORDS[path.count("=") % len(WORDS)] + "s" * (path.count("=") // len(WORDS))
    return [f"{path}{'&' if '?' in path else '?'}{urlencode({level: word})}" for word in WORDS[:count]]


NAMINGS = (_own_names, _few_names, _numbered, _flat, _by_query, _by_longer_query, _unused_names)


def random_tree(seed, size):
    """Path -> page. The seed decides how pages are named, how deep the tree is, and how many pages show anything."""
    rng, name_children = Random(seed), NAMINGS[seed % len(NAMINGS)]
    most_children, goes_deep, own_texts = rng.choice((2, 4, 8)), rng.choice((0, 0.5, 0.9)), rng.choice((0, 0.02, 0.3))
    links, levels, leaves = {"/": []}, {"/": 0}, ["/"]
    while leaves and len(links) < size:
        path = leaves.pop(-1 if rng.random() < goes_deep else rng.randrange(len(leaves)))
        children = name_children(path, rng.randint(2, most_children), len(links), rng)
        links[path] += children
        for child in children:
            links[child], levels[child] = ["/", path], levels[path] + 1
            if levels[child] < _MOST_LEVELS:
                leaves.append(child)

    def content(path):
        if rng.random() < own_texts:
            return article(path, links[path])
        return article(rng.randrange(3), links[path]) if rng.random() < 0.5 else page(links[path])

    return {path: content(path) for path in links}
