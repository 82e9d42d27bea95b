import pytest
from hypothesis import given
from hypothesis import strategies as st
from parsel import Selector

from crawlkit.parsing.scraper import Field, Scraper

PAGE = """<html lang="de"><meta property="og:image" content="/a@2x.png"><meta name="stock" content="1,204">
<h1>  Garden
  <b>sp</b>ade<script>track()</script><style>b{}</style><!-- note --> &amp; rake </h1>
<div id="blocks"><p>one</p><p>two<br>three</p></div><div id="inner">a &lt; b <i>c</i><br>d</div>
<p class="price">Now: -$1,234.50!</p><p class="empty"></p><p class="id">9007199254740993</p>
<p id="indented">\n <b>bold</b> after</p><p class="w@1">escaped</p>
<nav><a name="top">top</a><a href="mailto:a@b.test">write</a></nav><script id="data">{"a": "<b>"}</script>"""


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("h1", "Garden spade & rake"),
        ("text: h1 ", "Garden spade & rake"),
        ("#blocks", "one two three"),
        ("#data", '{"a": "<b>"}'),
        (".empty", ""),
        ("#indented::text", "after"),
        ("nav a::attr(href)", "mailto:a@b.test"),
        ("html:#inner", "a &lt; b <i>c</i><br>d"),
        ("html:#data", '{"a": "<b>"}'),
        ("html:#inner::text", "a &lt; b "),
        ("float:.price", -1234.5),
        ("int:.price", -1234),
        ("int:.id", 9007199254740993),
        ("int:h1", None),
        ("exists:.empty", True),
        ("exists:.absent", False),
        ("meta[property='og:image']@content", "/a@2x.png"),
        ("nav a@HREF", "mailto:a@b.test"),
        ("int:meta[name=stock]@content", 1204),
        ("float:meta[name=stock] @content", 1204.0),
        ("exists:nav a@href", True),
        ("exists:nav a@target", False),
        ("a[href='mailto:a@b.test']", "write"),
        ('meta[content$="@2x.png"]@property', "og:image"),
        (r".w\@1", "escaped"),
        ("a:first-child", "top"),
        ("html:lang(de) nav a", "top"),
        ("html::attr(lang)", "de"),
        ("html[lang|=de]@lang", "de"),
        *[(spec, None) for spec in (".absent", "html:.absent", "int:.absent", "float:.absent", "h1@absent")],
    ],
)
def test_field(spec, expected):
    value = Field.parse(spec).read(Scraper(PAGE))
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("", "empty"),
        ("int:", "empty"),
        ("@href", "empty"),
        ("a@", "attribute name"),
        ("a@href b", "attribute name"),
        ("html:a@href", "cannot take @href"),
        ("a[", "bad CSS"),
        ("//a/@href", "bad CSS"),
        ("number:b", "unknown"),
        ("a::before", "pseudo-elements"),
        ("a::attr()", "pseudo-elements"),
        ("svg|a", "namespaces"),
    ],
)
def test_bad_field(spec, reason):
    with pytest.raises(ValueError, match=reason):
        Field.parse(spec)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Now: -$1,234.50!", -1234.5),
        ("1.234,50 €", 1234.5),
        ("1.234.567", 1234567),
        ("₹1,23,456.5", 123456.5),
        ("1\u202f234\u00a0567,5", 1234567.5),
        ("1 234", 1234),
        ("CHF 1'234.50", 1234.5),
        ("1,234", 1234),
        ("1.234", 1.234),
        ("0,125", 0.125),
        ("1234,567", 1234.567),
        ("12,5 %", 12.5),
        ("\u22123.5 °C", -3.5),
        ("$-5", -5),
        ("-R$ 5,50", -5.5),
        (".5", 0.5),
        ("-$.99", -0.99),
        ("No.5", 5),
        ("It costs 5.", 5),
        ("SKU-12", 12),
        ("10-20", 10),
        ("Hat - $5", 5),
        ("-x5", 5),
        ("10 20", 10),
        ("5 2024", 5),
        ("1,2,3", 1),
        ("１２", 12),
        ("free", None),
        (None, None),
        pytest.param("9" * 5000, None, id="huge"),
    ],
)
def test_to_float(text, expected):
    assert Scraper.to_float(text) == expected


@pytest.mark.parametrize(
    "page",
    [
        "<p>é 2.5</p>",
        "<p>é 2.5</p>".encode(),
        "<p>é 2.5</p>".encode("utf-16"),
        "<p>é 2.5</p>".encode("cp1252"),
        "<meta charset=macintosh><p>é 2.5</p>".encode("mac-roman"),
        '<?xml version="1.0" encoding="latin-1"?><p>é 2.5</p>',
        Selector(text="<p>no</p><div><p>é 2.5</p></div>").css("div")[0],
    ],
)
def test_sources(page):
    scraper = Scraper(page)
    assert (scraper.text("p"), scraper.int("p"), scraper.float("p")) == ("é 2.5", 2, 2.5)


@pytest.mark.parametrize("page", ["", b"", "\0", "\ud800", '{"a": 1}', "<!-- -->", Selector(text='{"a": 1}')])
def test_what_is_no_page_has_no_values(page):
    assert Scraper(page).text("h1") is None


def test_mistakes_of_the_caller_are_named():
    with pytest.raises(ValueError, match="bad CSS selector 'a\\['"):
        Scraper(PAGE).text("a[")
    with pytest.raises(TypeError, match="NoneType"):
        Scraper(None)


@given(st.lists(st.sampled_from([*"ab@:.#[]()'\"\\|=*>, 1\0", "int:", "::text", "::attr(", ":not("])))
def test_a_field_that_parses_can_be_read(parts):
    try:
        field = Field.parse("".join(parts))
    except ValueError:
        return
    assert isinstance(field.read(Scraper(PAGE)), str | int | None)
