import re
from datetime import UTC, datetime
from email.utils import format_datetime
from urllib.parse import unquote_to_bytes

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlkit import urls
from crawlkit.parsing.headers import modified_is_clock
from crawlkit.sitemap.markup import lastmod_of, loc_of

RFC_3986 = re.compile(r"(?:[\w.~:/?@!$&'()*+,;=-]|%[0-9A-Fa-f]{2})*", re.ASCII)

NOW = "2030-01-01T00:00:00+00:00"


@pytest.mark.parametrize(
    ("url", "loc"),
    [
        ("http://site.test/a?b=1&c='", "http://site.test/a?b=1&c='"),
        ("http://site.test/a[1]|b?c[]={^}", "http://site.test/a%5B1%5D%7Cb?c%5B%5D=%7B%5E%7D"),
        ("http://site.test/50%/%C3%A9/%a", "http://site.test/50%25/%C3%A9/%25a"),
        ("http://[::1]:8000/[x]", "http://[::1]:8000/%5Bx%5D"),
    ],
)
def test_loc_encodes_only_what_a_uri_may_not_hold(url, loc):
    assert loc_of(url) == loc


@given(st.text(st.characters(max_codepoint=0x17F)))
def test_any_url_gives_a_uri_that_means_the_same(tail):
    url = urls.resolve("http://site.test/" + tail).url
    loc = loc_of(url)
    assert RFC_3986.fullmatch(loc)
    assert unquote_to_bytes(loc) == unquote_to_bytes(url)
    assert loc_of(loc) == loc


@pytest.mark.parametrize(
    "header",
    [
        "Sun, 06 Nov 1994 08:49:37 GMT",
        "Sunday, 06-Nov-94 08:49:37 GMT",
        "Sun Nov  6 08:49:37 1994",
        "Sun, 6 Nov 1994 10:49:37 +0200",
    ],
)
def test_every_form_of_http_date_gives_utc(header):
    assert lastmod_of(header, NOW) == "1994-11-06T08:49:37+00:00"


@pytest.mark.parametrize(
    "header",
    [
        "0",
        "-1",
        "yesterday",
        "Tue, 31 Feb 2023 10:00:00 GMT",
        "Tue, 28 Feb 2023 24:00:00 GMT",
        "Fri, 31 Dec 9999 23:59:59 -0900",
        "Tue, 28 Feb 99999999999999999999 10:00:00 GMT",
    ],
)
def test_what_is_no_date_gives_no_lastmod(header):
    assert lastmod_of(header, NOW) is None


@given(st.datetimes(datetime(1991, 1, 1), datetime(2029, 12, 31), timezones=st.just(UTC)))
def test_any_moment_survives(moment):
    assert lastmod_of(format_datetime(moment, usegmt=True), NOW) == moment.isoformat(timespec="seconds")


@pytest.mark.parametrize(
    ("modified", "age", "is_clock"),
    [
        ("10:00:00", "", True),
        ("09:59:59", "", True),
        ("10:30:00", "", True),
        ("09:00:00", "3601", True),
        ("09:00:00", "60", False),
    ],
)
def test_a_last_modified_that_is_the_servers_clock(modified, age, is_clock):
    times = {b"Date": "10:00:00", b"Last-Modified": modified}
    headers = {name: [f"Tue, 28 Feb 2023 {time} GMT".encode()] for name, time in times.items()}
    assert modified_is_clock(headers | {b"Age": [age.encode()]}) is is_clock
