"""From markup to blocks of Markdown, and what is left of them once a template is known."""

import pytest

from crawlkit.content.blocks import joined, marks_of, own_text
from crawlkit.content.extraction import blocks_of
from crawlkit.content.template import RunningTemplate
from crawlkit.parsing.trees import parse

SITE = "https://example.com/"


def markdown(html):
    return joined(blocks_of(parse(html), f"{SITE}docs/a"))


def cleaned(pages):
    """The own texts of pages, given as path -> markup."""
    blocks = {SITE + path: blocks_of(parse(html), SITE + path) for path, html in pages.items()}
    template = RunningTemplate()
    for url, own in blocks.items():
        template.add(url, marks_of(own))
    return [own_text(own, template.repeated(url, marks_of(own))) for url, own in blocks.items()]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>Out<main><nav>Menu</nav><p>In<aside>A note</aside></main>", "In\n\nA note"),
        ("<main> </main><p>Beside an empty landmark", "Beside an empty landmark"),
        ("<p>Text<aside>Ads</aside><footer>Legal</footer><article><footer>By Ann", "Text\n\nBy Ann"),
        ("<h2>Title<a href='#t'>¶</a></h2><button>Copy</button><p hidden>No", "## Title"),
        ("<div role=tabpanel hidden><pre>npm i</pre></div>", "```\nnpm i\n```"),
        ("<a href='../b?x=1' title=B>b</a> <img src=c.png alt=C>", f"[b]({SITE}b?x=1) ![C]({SITE}docs/c.png)"),
        ("<a href='javascript:go()'>Go</a> <img src='data:image/png;base64,AA' alt=Dot>", "Go Dot"),
        ("<a href='http://['>Bad</a> <a href=' b '>b</a>", f"Bad [b]({SITE}docs/b)"),
        ("<code><pre>a\n\n  b</pre></code>", "```\na\n\n  b\n```"),
        ("<pre>```\n\nx\n```</pre><p>After", "````\n```\n\nx\n```\n````\n\nAfter"),
        ("<div><template shadowrootmode=open><p>Shown</p></template></div><template>Not</template>", "Shown"),
        ("<table><tr><td><h1>Page</h1><td><p>Text</table>", "# Page\n\nText"),
        ("<table><tr><td><pre>1\n2</pre><td><pre>a\nb</pre></table>", "```\na\nb\n```"),
        (
            "<table><tr><th colspan=2>Kind<th>Days<tr><td rowspan=2>Bean<td>runner<td>70<tr><td>broad</table>",
            "| Kind |  | Days |\n| --- | --- | --- |\n| Bean | runner | 70 |\n| Bean | broad |  |",
        ),
        ("<table><tr><td colspan=9999 rowspan=x>Wide<td>b</table>", "Wide\n\nb"),
        ("<p>&nbsp;</p><p>Text", "Text"),
        ("<frameset></frameset>", ""),
    ],
)
def test_markup_becomes_markdown(html, expected):
    assert markdown(html) == expected


def test_secrets_are_masked_and_the_text_around_them_stays():
    text = markdown(
        "<p><a href='/a?token=hunter22'>a</a><a href='https://ann:hunter22@example.com/b'>b</a> or /c?password=hunter22"
        "<pre>GET /d?<b>api_key</b>=hunter22</pre>"
    )
    assert "hunter22" not in text
    assert f"[a]({SITE}a?token=***)[b]({SITE}b)" in text


def test_the_tree_stays_as_it_was_however_deep_it_is():
    tree = parse("<nav>Menu</nav>" + "<div><blockquote><ul><li>" * 3000 + "Deep")
    before = tree.html
    assert "Deep" in joined(blocks_of(tree, SITE))
    assert tree.html == before


def test_a_menu_that_differs_from_page_to_page_is_dropped():
    def page(name):
        items = "".join(f"<li>{n}" if n == name else f"<li><a href={n}>{n}</a>" for n in "abcde")
        return (
            f"<title>On {name}</title><p><a href=/>Home</a> / On {name}"
            f"<ul>{items}<li><a href=x>More on {name}</a></ul><p>Text of {name}."
            f"<p>Next: <a rel=next href=n>After {name}</a>"
            f"<div>Made at 12:00:0{ord(name) % 10} in 0.0{ord(name)} s</div>"
        )

    assert cleaned({name: page(name) for name in "abcde"}) == [f"Text of {name}." for name in "abcde"]


def test_what_only_looks_like_a_template_stays():
    def page(n):
        return (
            f"<h1>The Site</h1><h2>Item {n}</h2><h3>Usage</h3><p>Note:<p>Call it {n} times.<pre>import beans</pre>"
            f"<p>Price: {n} <a href=/buy>Buy</a> <a href=/save>Save</a><h3>Follow us</h3><p>On the radio"
        )

    assert cleaned({str(n): page(n) for n in range(5)})[3] == (
        "## Item 3\n\n### Usage\n\nNote:\n\nCall it 3 times.\n\n```\nimport beans\n```\n\n"
        f"Price: 3 [Buy]({SITE}buy) [Save]({SITE}save)"
    )


def test_each_section_has_its_own_template():
    pages = {f"docs/{n}/": f"<p>Old version<p>Docs {n}<p>Footer" for n in range(4)}
    pages |= {f"top{n}": f"<p>Our shop<p>Top {n}<p>Footer" for n in range(4)}
    pages |= {f"blog/{n}": f"<p>Post {n}<p>Footer" for n in range(8)} | {"blog/x": "<p>Old version<p>Footer"}
    texts = cleaned(pages)
    assert (texts[0], texts[4], texts[8], texts[-1]) == ("Docs 0", "Top 0", "Post 0", "Old version")


def test_copies_of_a_page_do_not_make_its_text_a_template():
    assert set(cleaned({f"a?sort={n}": "<p>The one text" for n in range(6)} | {"b": "<p>B"})) == {"The one text", "B"}
