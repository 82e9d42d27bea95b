import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlkit.parsing.markup import MAX_ERRORS, markup_errors

SOUND = [
    # HTML 13.1.2.4, optional tags
    "<title>t</title><p>One<p>Two<br>long<wbr>word<hr/>",
    "<html><head><title>t</title><body><p>a</body></html>",
    "<title>t</title></head><p>a</body></html>",
    "<ul><li>a<ul><li><p>b<li>c</li></ul></li><li>d</ul><dl><dt>a<dd><dl><dt>b</dl></dd></dl>",
    "<table><caption>c<colgroup><col><thead><tr><th>h<tbody><tr><td><p>1<td>2<tr><td>3<tfoot></table>",
    "<table><col></colgroup><tr><td><table><tr><td>a</table></td></tr></tbody></table>",
    "<select><optgroup><option>x<option>y</optgroup><optgroup><option>z</select>",
    "<ruby>a<rp>(<rt>b<rp>)</ruby>",
    "<p><button><div>a</div></button><object><p>b</object></p>",
    "<p><table><tr><td>without a doctype, a table may stand in a paragraph</table></p>",
    # 13.2.6.5, foreign content
    "<svg><title/><path d='M0'/><image></image><style><![CDATA[a>b<c>]]></style></svg><svg/>",
    "<p><svg><foreignObject><div>a<br></div></foreignObject></svg><math><mi>x</mi><mspace/></math></p>",
    # 13.2.5, what only looks like a tag
    "<script>if (a<b) w('</div>')</script><style>a::after{content:'<b>'}</STYLE >",
    "<script><!-- w('<script>x</script>') --></script>",
    "<textarea><b></textarea><title></i></title><iframe><b></iframe><plaintext></b>",
    "<!-- <b> --><!--><!---><!--[if IE]><div><![endif]--><![if !IE]><?php <b ?>",
    "<a title='a > <b>' href=/x/ data-a = \"</a>\" b=it's>1 < 2 <3</A>",
    "<p><template><div></div><tr><td>a</template></p><my-card><slot></slot></my-card>",
    "<noscript><img src=a></noscript>",
    "",
]


@pytest.mark.parametrize("text", SOUND)
def test_sound_markup(text):
    assert markup_errors(text) == []


@pytest.mark.parametrize(
    ("text", "errors"),
    [
        ("<body>\n<div><p>a</p>\n</body>", [(2, "unclosed <div>")]),
        ("<p>a</p>\r\n\r</span>", [(3, "stray </span>")]),
        ("<b><i>a</b></i>", [(1, "unclosed <i>")]),
        ("<ul><li><b>a\n<li>b</ul>", [(1, "unclosed <b>")]),
        ("<p><div>a</div>\n</p>", [(2, "stray </p>")]),
        ("<!DOCTYPE html><p><table></table></p>", [(1, "stray </p>")]),
        ("<ul><li>a<li>b</li></li></ul>", [(1, "stray </li>")]),
        ("<div><table><tr><td></div></table></div>", [(1, "stray </div>")]),
        ("<br></br></tbody>", [(1, "stray </br>"), (1, "stray </tbody>")]),
        ("<h1>a\n</h2>", [(1, "unclosed <h1>"), (2, "stray </h2>")]),
        ("<body>\n<body>", [(2, "stray <body>")]),
        ("<span/>", [(1, 'unclosed <span> ("/>" does not close it in HTML)')]),
        ("<svg><path></svg>", [(1, "unclosed <path>")]),
        ("<svg>\n<p>a<br>", [(1, "unclosed <svg>")]),
        ("<div>\n<script>a</div>", [(2, "unclosed <script>")]),
        ("<div>\n<!-- a</div>", [(2, "unclosed comment")]),
        ('<div>\n<a href="a></a></div>', [(2, "unclosed tag")]),
        ("</a\x1b[2J>", [(1, "stray </a??2j>")]),
    ],
)
def test_errors(text, errors):
    assert markup_errors(text) == errors


def test_xhtml_follows_the_rules_of_xml():
    assert markup_errors("<html><script/><p><div/><br></br><![CDATA[><b>]]></p></html>", xhtml=True) == []
    assert markup_errors("<ul><li>\n<br></ul>", xhtml=True) == [(1, "unclosed <li>"), (2, "unclosed <br>")]


@pytest.mark.parametrize("line", ["<div>\n", "</div>\n"])
def test_only_the_first_errors_are_given(line):
    assert [number for number, _ in markup_errors(line * 10_000)] == list(range(1, MAX_ERRORS + 1))


@given(st.lists(st.sampled_from(SOUND), min_size=1), st.data(), st.booleans())
def test_any_text_gets_an_answer(pages, data, xhtml):
    text = "\n".join(page[data.draw(st.integers(0, len(page))) :] for page in pages)
    assert all(1 <= line <= len(pages) for line, _ in markup_errors(text, xhtml))
