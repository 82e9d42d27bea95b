"""Near-duplicate texts. tests/checks/test_facts.py holds them to an exact comparison."""

import random
import sqlite3
from contextlib import closing

from crawlkit.parsing.near_duplicates import near_duplicates, text_signature
from tests.support.site import links


def test_copies_are_found_among_pages_that_share_most_of_their_text():
    rng = random.Random(1)
    template = [f"t{number}" for number in range(500)]
    texts = [template + [f"w{rng.randrange(10**6)}" for _ in range(500)] for _ in range(300)]
    texts += [text[:-10] for text in texts[:50]]
    found = near_duplicates([text_signature(" ".join(text).encode()) for text in texts], 0.9)
    pairs = [(number, number + 300) for number in range(50)]
    assert [(one, other) for one, other, _ in found] == pairs + [(copy, number) for number, copy in pairs]


def test_a_text_of_fewer_than_three_words_is_like_only_its_copy():
    signatures = map(text_signature, [b"one two", b"one", b"One  two", b"one two three"])
    assert list(near_duplicates(signatures, 0.5)) == [(0, 2, 1), (2, 0, 1)]


def test_a_resumed_crawl_does_not_compare_the_signatures_of_release_1_1(serve, quick_crawl):
    pages = dict.fromkeys(["/a", "/b", "/c", "/d"], "<p>the same few words on each page")
    site = serve(pages | {"/": links(*pages)})
    out = quick_crawl(site, checks="duplicate_content").out
    with closing(sqlite3.connect(out / "crawl.db")) as database, database:
        query = "UPDATE answer SET text_signature = ? WHERE url_id IN (SELECT id FROM url WHERE url IN (?, ?))"
        database.execute(query, ("5a" * 128, site / "a", site / "b"))
        database.execute("""UPDATE meta SET value = '"running"' WHERE key = 'state'""")  # as if it had been killed
    resumed = quick_crawl(resume=True)
    assert resumed.found("duplicate_content") == [site / "c", site / "d"]
    assert any("duplicate_content could not check 2 pages" in notice for notice in resumed.summary["notices"])
