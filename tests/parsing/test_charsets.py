import codecs

import pytest

from crawlkit.parsing.charsets import decode
from crawlkit.urls import resolve

WORD = "привет"


@pytest.mark.parametrize(
    ("prefix", "header", "markup", "codec", "charset"),
    [
        (codecs.BOM_UTF8, b"text/html; charset=koi8-r", "", "utf-8", "utf-8"),
        (codecs.BOM_UTF16_BE, b"text/html", "", "utf-16-be", "utf-16be"),
        (b"", b'text/html; Charset="KOI8-R"', "<meta charset=utf-8>", "koi8-r", "koi8-r"),
        (b"", b"text/html; charset=nonsense", "<META CHARSET='cp1251'>", "cp1251", "windows-1251"),
        (b"", None, "<meta content='text/html;charset=ibm866' http-equiv=content-type>", "cp866", "ibm866"),
        (b"", None, f"<style>{' ' * 3000}</style><meta charset=koi8-r>", "koi8-r", "koi8-r"),
        (b"", None, "<!-- <meta charset=koi8-r> --><meta name=a content='charset=koi8-r'>", "utf-8", "utf-8"),
        (b"", None, "<meta charset=utf-16>", "utf-8", "utf-8"),
        (b"", None, "<?xml version='1.0' encoding='koi8-r'?>", "koi8-r", "koi8-r"),
        (b"", None, "<?xml version='1.0' encoding='utf-8'?><meta charset=koi8-r>", "koi8-r", "koi8-r"),
    ],
    ids=range(10),
)
def test_the_charset_comes_from_the_bom_then_the_header_then_the_page(prefix, header, markup, codec, charset):
    decoded = decode(prefix + (markup + WORD).encode(codec), header, "text/html")
    assert (decoded.text, decoded.charset) == (markup + WORD, charset)


def test_an_undeclared_body_that_is_not_utf_8_is_windows_1252():
    assert decode(b"5 \x80, caf\xe9", b"text/html") == ("5 €, café", "windows-1252", "cp1252")


def test_queries_on_a_utf_16_page_are_utf_8():
    assert decode(WORD.encode("utf-16"), None).codec == "utf-8"


def test_a_stylesheet_declares_its_own():
    css = f'@charset "koi8-r"; /* {WORD} */'
    assert decode(css.encode("koi8-r"), b"text/css", "text/css").text == css


@pytest.mark.parametrize("label", [b"iso-8859-1", b"windows-1250", b"windows-1251"])
def test_a_query_keeps_its_bytes_on_a_utf_8_page_that_is_labelled_otherwise(label):
    decoded = decode("?q=сяИ".encode(), b"text/html; charset=" + label)
    assert resolve(decoded.text, "http://h.test/", decoded.codec).url == "http://h.test/?q=%D1%81%D1%8F%D0%98"
