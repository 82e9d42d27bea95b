"""A URL is requested as it was written, while its identity is the normal form."""

import pytest

from crawlkit.links import urls
from crawlkit.links.link import Link
from crawlkit.links.resolver import LinkResolver

BASE = "http://mill.test/caf%c3%a9/"


@pytest.mark.parametrize(
    ("reference", "identity", "requested"),
    [
        ("/a?sig=a%2bb#x", "/a?sig=a%2Bb", "/a?sig=a%2bb"),
        ("/%7eann/é", "/~ann/%C3%A9", "/%7eann/%C3%A9"),
        ("menu.html", "/caf%C3%A9/menu.html", "/caf%c3%a9/menu.html"),
        ("//me:secret@mill.test/%2f", "/%2F", "/%2f"),
        ("/plain", "/plain", "/plain"),
    ],
)
def test_a_link_keeps_its_spelling(reference, identity, requested):
    for link in LinkResolver().resolve([Link(reference), Link(reference)], urls.identity(BASE), BASE, "utf-8"):
        assert link.url == "http://mill.test" + identity
        assert urls.as_written(link.url, link.spelling) == "http://mill.test" + requested


def test_a_spelling_does_not_undo_a_rewrite():
    assert urls.as_written("http://mill.test/new", "/%6fld") == "http://mill.test/new"
