import pytest

from crawlkit.auth.credentials import Credentials


@pytest.mark.parametrize(
    ("start", "url", "sent"),
    [
        ("http://a.test/x", "http://a.test/y", True),
        ("http://a.test/", "https://a.test/", True),
        ("http://a.test/", "https://www.a.test/", True),
        ("https://www.a.test/", "https://a.test/", True),
        ("http://a.test:81/", "https://www.a.test:81/", True),
        ("http://127.0.0.1:81/", "http://127.0.0.1:81/", True),
        ("http://[::1]:81/", "http://[::1]:81/", True),
        ("https://a.test/", "http://a.test/", False),
        ("https://a.test/", "http://www.a.test/", False),
        ("http://a.test/", "http://a.test:81/", False),
        ("http://a.test:81/", "https://a.test/", False),
        ("http://a.test/", "http://b.a.test/", False),
        ("http://a.test/", "http://a.test.b.test/", False),
        ("http://a.test/", "http://a.test@b.test/", False),
        ("http://a.test/", "http://b.test/http://a.test/", False),
    ],
)
def test_where_credentials_go(start, url, sent):
    expected = [(b"X-Key", b"k"), (b"Authorization", b"Basic dTpw"), (b"Cookie", b"s=1")]
    assert Credentials([start], {"X-Key": "k"}, "u:p", {"s": "1"}).apply(url, []) == (expected if sent else [])


def test_headers_replace_and_cookies_merge():
    given = {"accept": "é", "Cookie": "h=given; s=given"}
    credentials = Credentials(["http://a.test/"], given, None, {"s": "given", "t": "given"})
    headers = [(b"Accept", b"*/*"), (b"cookie", b"s=new; u=new"), (b"Other", b"1")]
    before = list(headers)
    assert credentials.apply("http://a.test/", headers) == [
        (b"Other", b"1"),
        (b"accept", "é".encode()),
        (b"Cookie", b"s=new; u=new; h=given; t=given"),
    ]
    assert headers == before


def test_truth_and_repr():
    assert not Credentials(["http://a.test/"], {}, None, {})
    credentials = Credentials(["http://a.test/"], {"A": "secret"}, "u:secret", {"c": "secret"})
    assert credentials
    assert repr(credentials) == "<Credentials: 2 headers, 1 cookies>"
