import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawlkit.fixing.source_files import SCANNERS

# What is marked «so» is a link, and nothing else is.
SAMPLES = [
    (".md", '[a](«a.md#b» "title") ![b](<«b c.png»>) [c](«c_(d).md») [d](«my file.md»)'),
    (".md", "[![a](«a.png»)](«a.md») and <«https://a.test/x»>, or «https://a.test/y_(z)». [https://b.test](«b»)"),
    (".md", "`[a](a.md)` \\[a](a.md) <!-- [a](a.md) --> {/* [a](a.md) */}\n\n~~~\n[a](a.md) https://a.test\n~~~"),
    (".md", "[a][r]\n\n[r]: «a.md»\n[unused]: b.md\n[^1]: Word"),
    (".md", "> - a\n>   [b](«b.md»)\n\n| a | b |\n|-|-|\n| [a](«a») | x \\| [a](«a») |"),
    (".md", '!!! note\n\n    [a](«a.md»)\n\n    ```\n    [b](b.md)\n    ```\n\n<img src="«a.png»" alt="[b](b)">'),
    (".md", '[a]({{< ref "«a.md»" >}}) [b]({{ site.baseurl }}«/b/») [c]({% link «c.md» %}) [d]({{ page.url }})'),
    (".md", "\ufeff---\r\nurl: /a/\r\naliases: [/b/]\r\nimage: «/c.png»\r\n---\r\n[a](«a»)\r\n"),
    (".mdx", 'import A from "./a"\n\n<Tabs>\n  <Tab>\n    [a](«a.mdx»)\n  </Tab>\n</Tabs>\n\n<Link to="«/b»">b</Link>'),
    (".rst", "`a\nb <«a.html»>`_ `c <name_>`_ ``https://a.test`` «https://b.test/».\n\n.. _name: «c.html»"),
    (".rst", "Code::\n\n   `a <a.html>`_\n\n.. note::\n\n   `b <«b.html»>`_\n\n..\n   `c <c.html>`_\n"),
    (".rst", ".. image:: «a.png»\r\n   :target: «a.html»\r\n\r\n.. code:: html\r\n\r\n   <a href='b'>\r\n"),
    (".html", """<a class=x href=«a»>a</a> <img srcset='«a.png» 1x, «b.png» 2x'> <!-- <a href="b"> -->"""),
    (".html", """<a href="{{ "«a/»" | relURL }}"><a href="{{ .URL }}"><a href="/{{ .Lang }}/b"> {# <a href="c"> #}"""),
    (".css", '@import "«a.css»"; b { background: url(«b.png») }'),
    (".yml", "site_url: https://a.test/\nnav:\n  - «a.md»\n  - B: '«b/c.md»'  # d.md\nx: !ENV y\nlogo: «l.png»"),
    (".toml", 'baseURL = "https://a.test/"\n# url = "/a/"\n[[menu.main]]\nname = "a/b"\nurl = "«https://b.test/#c»"'),
    (".ts", "export default { base: '/a/', nav: [{ text: 'A', link: '«/a»' }] } // link: '/b'"),
    (".py", '"""url = "/a" """\nhtml_css_files = ["«a.css»", "«b.css»"]\nproject = "c/d"'),
]


@pytest.mark.parametrize(("suffix", "marked"), SAMPLES)
def test_links_and_their_positions(suffix, marked):
    source = marked.replace("«", "").replace("»", "")
    for start, end in sorted({(link.start, link.end) for link in SCANNERS[suffix](source)}, reverse=True):
        source = f"{source[:start]}«{source[start:end]}»{source[end:]}"
    assert source == marked


def test_escapes_are_undone_and_texts_are_read():
    links = SCANNERS[".md"]('[*A* `b`](a\\_b?c=1&amp;d) <a href="?a=1&copy=2&amp;e">C</a> ![D](d)')
    assert [(link.value, link.text) for link in links] == [("a_b?c=1&d", "A b"), ("?a=1&copy=2&e", "C"), ("d", "D")]


PIECES = [
    *"[]()<>`\"'#:_\\\n\r {}",
    "](",
    "{{",
    "}}",
    " href=",
    "url: ",
    "http://a",
    "---\n",
    ".. ",
    "::",
    "\ue0009\ue001",
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_links_that_lie_in_it(source):
    for scan in set(SCANNERS.values()):
        assert all(0 <= link.start < link.end <= len(source) for link in scan(source))
