"""Which new page has an old one's text."""

from random import Random

import pytest

from crawlkit.history.fingerprints import text_fingerprint
from crawlkit.history.pairing import Pairing


def text(seed, words=300):
    random = Random(seed)
    return " ".join(f"w{random.randrange(10**6)}" for _ in range(words))


def matches(old, new, coarse=False):
    crawls = ([text_fingerprint(url, words) for url, words in pages.items()] for pages in (old, new))
    pairing = Pairing(*crawls, evidence="{likeness:.0%}", coarse=coarse)
    return {url: pairing.match(url) for url in old}


@pytest.mark.parametrize("words", [20, 300, 20_000])
def test_an_edited_text_is_paired_and_another_is_not(words):
    old = {"edited": text(1, words), "removed": text(2, words), "halved": text(3, words)}
    new = {"a": f"{text(1, words * 9 // 10)} {text(4, words // 10)}", "b": text(5, words)}
    new["c"] = f"{text(3, words // 2)} {text(6, words // 2)}"
    assert {url: match.url for url, match in matches(old, new).items()} == {
        "edited": "a",
        "removed": None,
        "halved": None,
    }


def test_two_pages_that_are_as_close_leave_it_open():
    found = matches({"old": f"Beans {text(1)}"}, {"a": f"Beans {text(1)}", "b": f"Peas {text(1)}"})
    assert found == {"old": (None, "two pages are as close: a and b")}


def test_the_sibling_of_a_removed_page_is_not_its_successor():
    old = {"removed": f"{text(1)} {text(2, 30)}", "kept": f"{text(1)} {text(3, 30)}"}
    found = matches(old, {"new": old["kept"]})
    assert found == {"removed": (None, "the closest page, new, is closer to the old kept"), "kept": ("new", "100%")}


def test_what_many_pages_say_pairs_none():
    old = {f"old{number}": f"{text(0, 200)} {text(number, 20)}" for number in range(1, 30)}
    new = {f"new{number}": f"{text(0, 200)} {text(number, 20)}" for number in range(2, 31)}
    found = matches(old | {"empty": text(0, 200)}, new)
    assert found.pop("old1") == (None, "no new page has its text")
    assert found.pop("empty") == (None, "it has no text of its own")
    assert [match.url for match in found.values()] == [url.replace("old", "new") for url in found]


def test_copies_share_a_successor_only_if_their_whole_text_was_compared():
    old = {"a": text(1), "b": text(1)}
    assert [match.url for match in matches(old, {"new": text(1)}).values()] == ["new", "new"]
    assert [match.url for match in matches(old, {"new": text(1)}, coarse=True).values()] == [None, None]


def test_the_targets_of_links_are_no_part_of_a_text():
    def contents(target):
        return "\n".join(f"- [{text(number, 2)}]({target.format(number)})" for number in range(30))

    new = {"new": contents("https://site.test/node_(new)/{}")}
    assert matches({"old": contents("https://site.test/docs/{}.html")}, new) == {"old": ("new", "100%")}
