import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlkit.parsing.sitemaps import MAX_BYTES, MAX_ENTRIES, Entry, SitemapError, read_sitemap
from crawlkit.parsing.sitemaps.stream import CHUNK_BYTES

A, B = "http://site.test/café", "http://site.test/b"


def urlset(*locs):
    return "<urlset>" + "".join(f"<url><loc>{loc}</loc></url>\n" for loc in locs) + "</urlset>"


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n'


def read(body):
    """The URLs, and the error's message or None."""
    locs = []
    try:
        for entry in read_sitemap(body if isinstance(body, bytes) else body.encode()):
            locs.append(entry.loc)
    except SitemapError as error:
        return locs, str(error)
    return locs, None


BOTH = urlset(A, B)
FORMS = {
    "plain": BOTH,
    "bom": (declared("UTF-8") + BOTH).encode("utf-8-sig"),
    "late declaration": "\n <!-- cached & sent -->\n" + declared("UTF-8") + BOTH,
    "long blank start": " " * (CHUNK_BYTES + 9) + declared("UTF-8") + BOTH,
    "warning first": "<br />\n<b>Warning</b>: x<br />\n" + declared("UTF-8") + BOTH,
    "doctype": '<!DOCTYPE urlset SYSTEM "absent.dtd">' + BOTH,
    "junk after": BOTH + "\0<script>x</script> 0.2 s",
    "wrong namespace": BOTH.replace("<urlset", '<urlset xmlns="urn:other"'),
    "undeclared prefix": BOTH.replace("<", "<s:").replace("<s:/", "</s:"),
    "no loc": f"<urlset><url> {A} </url><url>{B}</url><url><loc/></url></urlset>",
    "control characters": BOTH.replace("</url>", "<title>\x0b\0&#1;&nbsp;\uffff</title></url>\x1f"),
    "extensions": BOTH.replace(
        "<url>",
        '<url><image:loc>/1</image:loc><image xmlns="i"><loc>/2</loc></image><xhtml:link href="/3"/>',
    ),
    "utf-16": (declared("UTF-16") + BOTH).encode("utf-16"),
    "utf-16 without bom": BOTH.encode("utf-16-be"),
    "falsely utf-16": declared("UTF-16") + BOTH,
    "declared encoding": (declared("gb18030") + BOTH).encode("gb18030"),
    "unknown encoding": declared("rot13") + BOTH,
    "undeclared latin-1": BOTH.encode("latin-1"),
    "gzip twice": gzip.compress(gzip.compress(BOTH.encode())),
    "gzip members and junk": gzip.compress(BOTH[:20].encode()) + gzip.compress(BOTH[20:].encode()) + b"\n\n",
    "text": f"URLs\r\n\r\n {A} \r\n# note\r{B}\t2024-01-01".encode("utf-8-sig"),
    "text in utf-16": f"{A}\r\n{B}\r\n".encode("utf-16"),
    "rss 2": f"""<rss><channel><link>/</link><image><url>http://i.test/</url><link>/</link></image>
        <item><link>{A}</link><guid>/1</guid><description><![CDATA[<html>]]></description></item>
        <item><atom:link href="/2"/><link>{B}</link></item></channel></rss>""",
    "rss 1": f"<rdf:RDF><item><link>{A}</link></item><item><link>{B}</link></item></rdf:RDF>",
    "atom": f"""<feed xml:base="http://site.test/"><link href="/"/>
        <entry><link rel="edit" href="/1"/><link href="{A}"/><source><link href="/2"/></source></entry>
        <entry><link rel="alternate" href="b"/></entry></feed>""",
}


@pytest.mark.parametrize("name", FORMS)
def test_forms(name):
    assert read(FORMS[name]) == ([A, B], None)


@pytest.mark.parametrize(
    ("written", "loc"),
    [
        ("\n  /a\n", "/a"),
        ("/?a=1&amp;b=2&#38;c=&#x27;&apos;", "/?a=1&b=2&c=''"),
        ("/?a=1&amp;amp;b", "/?a=1&amp;b"),
        ("/?a=1&size=2&copy=3&reg&", "/?a=1&size=2&copy=3&reg&"),
        ("/?a&unknown;", "/?a&unknown;"),
        ("/caf&eacute;", "/café"),
        (" <![CDATA[/?a&amp;b&copy=2]]> ", "/?a&amp;b&copy=2"),
        ("/?a&amp;<![CDATA[&lt;]]>&amp;<!-- c -->b", "/?a&&lt;&b"),
        ("\x0b/a\x01b\0", "/a\x01b"),
    ],
)
def test_a_loc_is_unescaped_once_and_trimmed(written, loc):
    assert read(urlset(written)) == ([loc], None)


def test_entries_know_their_kind_and_line():
    index = f"\r\n\r\n<sitemapindex>\r\n<sitemap>\r\n<loc>{B}</loc></sitemap></sitemapindex>"
    assert list(read_sitemap(index.encode())) == [Entry(B, True, 5)]
    assert list(read_sitemap(f"\n{A}\n\n{B}".encode())) == [Entry(A, False, 2), Entry(B, False, 4)]


FAULTS = {
    "empty": (b" \n", [], "empty"),
    "empty gzip": (gzip.compress(b""), [], "empty"),
    "html": ("<!doctype html><title>Shop</title>", [], "HTML page"),
    "html without doctype": ("<html lang=en><p>Shop", [], "HTML page"),
    "html after text": (f"Notice\n<html>\n{B}\n</html>", [], "HTML page"),
    "other xml": ("<error>denied</error>", [], "root element is <error>"),
    "json": ('{"error": 1}', [], "neither XML nor"),
    "cut off": (BOTH[:-25], [A], "cut off"),
    "mismatched": (BOTH.replace("/b</loc>", "/b</lock>"), [A], "line 2: mismatched tag"),
    "markup in loc": (urlset("/a<b>c</b>d", B), [B], "URL on line 1"),
    "bad reference": (urlset(A, "/&#xD800;"), [A], "URL on line 2"),
    "entity": ('<!DOCTYPE u [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>' + urlset("/&b;"), [], "entities"),
    "file entity": ('<!DOCTYPE u [<!ENTITY a SYSTEM "absent.txt">]>' + urlset("/&a;"), [], "entities"),
    "long base": (f'<feed xml:base="{B}{"b" * 3000}"/>', [], "xml:base"),
    "deep": ("<urlset>" + "<a>" * 1000, [], "nest"),
    "endless comment": ("<urlset><!--" + "x" * (9 << 20), [], "tag or comment"),
    "bad checksum": (gzip.compress(BOTH.encode())[:-8] + bytes(8), [A, B], "corrupt"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_faults_come_after_the_whole_entries(name):
    body, expected, reason = FAULTS[name]
    locs, error = read(body)
    assert locs == expected
    assert reason in error


def test_a_sitemap_may_list_nothing():
    assert read("<urlset/>") == ([], None)


def test_gzip_layers_are_limited():
    body = BOTH.encode()
    for _ in range(5):
        body = gzip.compress(body)
    assert "gzipped more than" in read(body)[1]


@pytest.mark.parametrize("form", ["xml", "xml.gz", "txt.gz"])
def test_no_cut_gives_half_a_url(form):
    locs = [f"{A}/{number}?a&b" for number in range(5)]
    body = (urlset(*locs) if "xml" in form else "\n".join(locs)).encode()
    body = gzip.compress(body) if "gz" in form else body
    for length in range(len(body)):
        found, error = read(body[:length])
        assert error
        assert found == locs[: len(found)]
    assert len(found) >= 4


def test_a_chunk_may_end_anywhere():
    tail = urlset("/é?a&amp;b&c", "<![CDATA[/?a&amp;]]>").removeprefix("<urlset>")
    for shift in range(len(tail)):
        assert read("<urlset>".ljust(CHUNK_BYTES - shift) + tail) == (["/é?a&b&c", "/?a&amp;"], None)


def test_the_entry_limit():
    assert read(urlset(*[B] * MAX_ENTRIES)) == ([B] * MAX_ENTRIES, None)
    assert read(f"{B}\n" * (MAX_ENTRIES + 1)) == ([B] * MAX_ENTRIES, "it has more than 50,000 entries")


def test_the_size_limit():
    body = BOTH.encode().ljust(MAX_BYTES)
    assert read(body) == ([A, B], None)
    assert read(gzip.compress(body + b" ", 1)) == ([A, B], "it is larger than 50 MiB uncompressed")


@given(st.sampled_from([name for name in FORMS if "long" not in name]), st.integers(0, 200), st.binary())
def test_damage_gives_entries_or_a_reason_in_one_line(name, position, junk):
    body = FORMS[name] if isinstance(FORMS[name], bytes) else FORMS[name].encode()
    locs, error = read(body[:position] + junk + body[position:])
    assert all(locs)
    assert error is None or error.isprintable()
