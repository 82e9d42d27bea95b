"""The fingerprints of a crawl's pages, made from whatever it has stored of their text."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from zlib import crc32

from crawlkit.content.texts import own_texts
from crawlkit.history.pairing import EVERY_HASH, Fingerprint
from crawlkit.parsing.main_text import count_words, spaced_text, without_punctuation
from crawlkit.parsing.near_duplicates import smallest_hashes
from crawlkit.parsing.page_signature import Signature
from crawlkit.store.database import Database

_HASHES = 256  # of a text. With fewer, chance decides between pages that are much alike
_LINK_TARGET = re.compile(r"\]\((?:<[^>\n]*>|(?:\\.|[^\s()\\]|\([^\s()]*\))*)")  # in Markdown. A move changes those
_PAGES = """FROM answer JOIN reach USING (url_id) JOIN url ON id = url_id
            WHERE is_html AND status = 200 AND NOT refreshes"""


class Method(NamedTuple):
    """One way to tell a page by its text. The last two fields are for `Pairing`."""

    fingerprints: Callable[[Database], Iterator[Fingerprint]]
    evidence: str
    coarse: bool = True


def text_fingerprint(url: str, markdown: str) -> Fingerprint:
    """Make the fingerprint of a page's own text: the smallest hashes of its three-word runs."""
    words = without_punctuation(_plain(markdown))
    hashes = smallest_hashes(words, _HASHES) if words.strip() else []
    return Fingerprint(url, hashes, hashes[-1] if len(hashes) == _HASHES else EVERY_HASH)


def own_word_counts(database: Database) -> Iterator[tuple[str, int]]:
    """Yield the URL and the number of words of each page whose text `content` has stored."""
    return ((url, count_words(_plain(markdown))) for url, _, markdown in _own_texts(database))


def _plain(markdown: str) -> bytes:
    return spaced_text(_LINK_TARGET.sub(" ", markdown))


def _pages(database: Database, columns: str) -> str:
    """Return the query for each page's URL, whether it is a copy, and these columns.

    A page that is not for the sitemap is taken for a copy, unless it only lacks a link, or the site has no other, as
    on a staging server.
    """
    has_sitemap = database.value(f"SELECT 1 {_PAGES} AND publish")
    is_copy = "NOT (publish OR (indexable AND depth ISNULL))" if has_sitemap else "FALSE"
    return f"SELECT url, {is_copy}, {columns} {_PAGES}"


def _own_texts(database: Database) -> Iterator[tuple[str, bool, str]]:
    """Yield the URL of each page whose text `content` has stored, whether it is a copy, and the text."""
    query = f"{_pages(database, 'id')} AND id = ?"
    for url_id, markdown in own_texts(database):
        for url, is_copy, _ in database.execute(query, (url_id,)):
            yield url, is_copy, markdown


def _of_texts(database: Database) -> Iterator[Fingerprint]:
    """From what `content` stores. The template must be gone before a sample is taken, or it would fill the sample."""
    for url, is_copy, markdown in _own_texts(database):
        yield text_fingerprint(url, markdown)._replace(is_copy=is_copy)


def _of_blocks(database: Database) -> Iterator[Fingerprint]:
    """From what trap detection stores of a live site: a hash of every piece of text, less its numbers."""
    for url, is_copy, signature in database.execute(f"{_pages(database, 'signature')} AND signature NOTNULL"):
        yield Fingerprint(url, set(Signature.decode(signature).blocks), is_copy=is_copy)


def _of_openings(database: Database) -> Iterator[Fingerprint]:
    """From what every crawl stores: one hash of the title, the number of words, and the first of them."""
    query = f"{_pages(database, 'title, words, text_digest')} AND words AND text_digest NOTNULL"
    for url, is_copy, *facts in database.execute(query):
        yield Fingerprint(url, [crc32(ascii(facts).encode())], is_copy=is_copy)


METHODS = (  # the best first
    Method(_of_texts, "about {likeness:.0%} of the text is the same", coarse=False),
    Method(_of_blocks, "about {likeness:.0%} of the paragraphs are the same, numbers aside"),
    Method(_of_openings, "the title, the length and the opening words are the same"),
)
