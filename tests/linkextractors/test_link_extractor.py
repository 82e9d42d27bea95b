import inspect
import re

import pytest
from scrapy.http import HtmlResponse, TextResponse
from scrapy.linkextractors import LinkExtractor as StockExtractor

from crawlkit.linkextractors import LinkExtractor
from tests.support.site import links

HTML = """<html><head><base href="/shop/"><link rel="stylesheet" href="site.style"></head><body>
<nav><!-- menu --><a href="/">Home</a> <a href=" list?b=2&amp;a=1 " rel="nofollow">All things</a></nav>
<table><tr><td class="item"><a href="item/1">Spade</a></td><td class="item"><a href="item/1">Spade</a></td></tr></table>
<map><area href="north"></map> <img src="photo" data-full="full">
<a href="http://blog.other.test/ü">Blog</a> <a href="mailto:a@shop.test">Mail</a> <a href="notes.txt">Notes</a>
<a href="javascript:go('item/2')">Rake</a> <button data-href="cart" @click="x">Cart</button>
</body></html>"""


def script_target(value):
    return match[1] if (match := re.search(r"go\('(.*)'\)", value)) else None


ARGUMENTS = [
    {},
    {"allow": "/item/"},
    {"allow": [re.compile("LIST", re.IGNORECASE), "north"]},
    {"deny": ("item", "blog")},
    {"allow_domains": "other.test"},
    {"deny_domains": ["other.test"]},
    {"restrict_xpaths": "//nav"},
    {"restrict_xpaths": ["//td", "//area"]},
    {"restrict_css": ".item a"},
    {"restrict_text": "^(Spade|All th)"},
    {"tags": "img", "attrs": ["src", "data-full"]},
    {"tags": ("a", "link")},
    {"tags": "*", "deny_tags": ["a", "base"]},
    {"tags": "img", "attrs": "*", "deny_attrs": "src"},
    {"tags": ["a", "button"], "attrs": ["href", "data-href"]},
    {"canonicalize": True},
    {"unique": False},
    {"process_value": script_target},
    {"deny_extensions": ["txt"]},
    {"strip": True},
]


def page(html, **more):
    return HtmlResponse("http://shop.test/", body=html, **{"encoding": "utf-8"} | more)


def found(response, **arguments):
    return [link.url for link in LinkExtractor(**arguments).extract_links(response)]


@pytest.mark.parametrize("arguments", ARGUMENTS, ids=lambda arguments: ",".join(arguments))
def test_it_agrees_with_scrapys(arguments):
    ours, stock = (kind(**arguments).extract_links(page(HTML)) for kind in (LinkExtractor, StockExtractor))
    assert stock
    assert [(link.url, link.nofollow) for link in ours] == [(link.url, link.nofollow) for link in stock]


def test_every_argument_of_scrapys_is_taken_and_compared():
    ours, stock = (inspect.signature(kind).parameters.values() for kind in (LinkExtractor, StockExtractor))
    assert [(one.name, one.default) for one in ours] == [(one.name, one.default) for one in stock]
    assert {name for arguments in ARGUMENTS for name in arguments} == {one.name for one in stock}


def test_where_it_differs_it_does_as_a_browser_does():
    html = f'<title>{"x" * 5000}</title><base href="/b/"><a href="a.pdf#page=2"> The\n guide </a><a href="\\c">c</a>'
    first, second = LinkExtractor().extract_links(page(html + '<template><a href="t"></a></template>'))
    assert (first.url, first.fragment, first.text) == ("http://shop.test/b/a.pdf", "page=2", "The guide")
    assert second.url == "http://shop.test/c"


def test_restrict_text_looks_at_every_link_to_a_url():
    assert found(page('<a href="2">Beans</a><a href="2">next</a>'), restrict_text="next") == ["http://shop.test/2"]


def test_tag_sets_and_pairs():
    response = page('<a href="a"></a><iframe src="f"></iframe><img data-src="i" srcset="s 2x">')
    assert [url[-1] for url in found(response, tags="links,img:data-src")] == ["a", "f", "i"]
    assert [url[-1] for url in found(response, tags="all")] == ["a", "f", "s"]


def test_every_attribute_of_a_page_with_odd_attribute_names():
    assert "http://shop.test/shop/cart" in found(page(HTML), tags="*", attrs="*")


@pytest.mark.parametrize(
    "more",
    [
        {"encoding": "latin-1"},
        {"encoding": None, "headers": {"Content-Type": "text/html; charset=iso-8859-1"}},
        {"encoding": None, "headers": {"Content-Type": "text/plain; charset=iso-8859-1"}},
    ],
)
def test_the_encoding_and_type_of_a_response_made_by_hand(more):
    response = TextResponse("http://shop.test/", body='<a href="é?é">x</a>'.encode("latin-1"), **more)
    assert found(response) == ["http://shop.test/%C3%A9?%E9"]


def test_in_a_stock_crawl_spider(run, serve):
    site = serve({"/": links("a", "cart", "guide.pdf", "http://["), "/*": ""})
    crawled = run("our_extractor", site)
    assert (site.requested, crawled.log) == (["/", "/a", "/guide.pdf"], [])
