"""Which links and anchors Markdown and MDX have, and on which lines."""

import json
import subprocess
import unicodedata

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options

from crawlkit.parsing.markdown import FRONT_MATTER, heading_anchors, heading_ids, to_html
from crawlkit.parsing.markdown_extras import Dialect, without_non_links
from crawlkit.parsing.references import undefined_references
from crawlkit.parsing.trees import parse
from tests.downloadhandlers.browser import npm


def links(html, selector="a[href], img[src]"):
    return [node.attr("href") or node.attr("src") for node in parse(html).select(selector)]


def by_cmark(source):
    return cmarkgfm.github_flavored_markdown_to_html(source, Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES)


def web_links(html):
    return {link for link in links(html) if link and not link.startswith(("mailto:", "#fn"))}


@pytest.mark.parametrize(
    "source",
    [
        "www.a.test/b, (www.a.test/c_(d)) and https://a.test/e?f=g&amp; but not a.test or README.md",
        "a[^1]\n\n[^1]: Word\n\n    [b](b.md)\n\n        [code](c.md)\n",
        "".join("  " * level + "- item\n" for level in range(40)) + "\n[a](a.md)\n",
        "| [a](a.md) | `[b](b.md)` |\n|-|-|\n| [c](c\\|d.md) | <img src=e.png> |",
        "[$emit](a.md) and [$nextTick](b.md) cost $5, [c](c.md) $6; set $HOME to [d](d.md), $PATH/$x",
        "`$` [a](a.md) `$` `{{` [b](b.md) `}}`\n\n```\n$$\n```\n[c](c.md)\n```\n$$\n```",
        "[a](\n<b c.md>) [d]\n\n[d]:\n<e f.md>",
        "<script>\n<a href=a.md>b</a>\n</script>\n\n<!-- [c](c.md) -->",
        "![a](img\\a.png) [b](é.md)",
    ],
)
def test_links_are_those_of_cmark_gfm(source):
    assert web_links(to_html(source)) == web_links(by_cmark(source)) != set()


@pytest.mark.slow
def test_the_public_examples(tmp_path):
    npm.install(tmp_path, "commonmark-spec@0.31.2", "github-slugger@2.0.0")
    # github-slugger knows Unicode 13, and these categories of characters have not changed since 3.2.
    known = (chr(code) for code in range(0x10000) if unicodedata.ucd_3_2_0.category(chr(code)) not in ("Cn", "Cs"))
    headings = [f"A {character}b" for character in known] + ["a", "a", "a-1", "a", ""]
    (tmp_path / "headings.json").write_text(json.dumps(headings))
    script = """import Slugger from "github-slugger"; import spec from "commonmark-spec"; import fs from "fs";
        const slugger = new Slugger();
        const slugs = JSON.parse(fs.readFileSync("headings.json")).map(heading => slugger.slug(heading));
        console.log(JSON.stringify([spec.tests.map(test => test.markdown), slugs]));"""
    command = ["node", "--input-type=module", "-e", script]
    examples, slugs = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)
    assert list(heading_ids(headings, keeps_joiners=False)) == slugs
    examples = [example.replace("→", "\t") for example in examples if not FRONT_MATTER.match(example)]
    assert len(examples) > 600
    assert [each for each in examples if web_links(to_html(each)) != web_links(by_cmark(each))] == []


def test_both_spellings_of_a_joined_emoji():
    assert heading_anchors(["\U0001f469\u200d\U0001f52c Team", "Ⓐ"]) == ["\u200d-team", "ⓐ", "-team"]


@pytest.mark.parametrize(
    "source",
    [
        "$$\nF[g](no)\n\n- G[h](no)\n$$\n[a](yes)",
        "> $$\n> F[g](no)\n> $$\n\n[a](yes)",
        "$F[g](no)$ and ($$F[g](no)$$), $`F[g](no)`$ [a](yes)",
        '{% include note.html text="[b](no)" %} [a](yes) {{ "[c](no)" }}',
        "{% comment %}\n\n[b](no)\n\n{% endcomment %}\n[a](yes)",
    ],
)
def test_math_and_templates_hold_no_links(source):
    assert links(to_html(source)) == ["yes"]


def test_math_stays_in_the_id_of_a_heading():
    assert parse(to_html("## In $O(n)$ with {{ x }}")).find("h2").text == "In $O(n)$ with {{ x }}"


MDX = """\
import A from "./no.png"
export const b = {

  c: "[a](no) }",
}

{/* [a](no) it's

*/} {items.map(item => <a href="no">{`[a](no) ${item}`}</a>)} [a](9)
<Tabs title="[a](no)"
  values={[{a: "}>"}]}
>
        <Tab>
        [a](14) 1 < 2 `{` [b](14)
        ```js
        <a href="no">
        ```
        <a
          href="18" onClick={() => go("no")}>b</a>
        <Card href="https://a.test/20" />
        </Tab>
</Tabs>
<>[a](23)</> don't { [a](23)
"""


def test_mdx():
    nodes = parse(to_html(MDX, Dialect.MDX)).select("[href]")
    assert [node.source_line for node in nodes] == [9, 14, 14, 18, 20, 23, 23]
    assert all(node.attr("href").endswith(str(node.source_line)) for node in nodes)


def test_blanking_keeps_every_offset():
    source = MDX.replace("\n", "\r\n")
    blanked = without_non_links(source, is_mdx=True)
    assert (len(blanked), blanked.index("[a](9)"), blanked.index("[a]")) == (len(source), *[source.index("[a](9)")] * 2)


def test_what_generators_nest():
    source = '!!! note "A"\n\n    [a](a)\n\n    === "B"\n\n        [b](b)\n\n<figure markdown>\n![c](c)\n</figure>\n\n'
    source += "```{note}\n[d](d)\n```\n\n```{code}\n[e](no)\n```\n\n    [f](no)\n"
    assert links(to_html(source, Dialect.GENERATOR)) == ["a", "b", "c", "d"]
    assert links(to_html(source)) == []


EXEMPTING = """\
<!-- crawlkit-ignore-next-line: made by the build -->

[a](exempt) <img src="exempt">
[a](checked) [b][b] [c][c]

a <!-- crawlkit-ignore-start -->[a](exempt)

[a](exempt) <!-- crawlkit-ignore-end --> [a](checked)

<!-- markdown-link-check-disable-next-line -->
[b]: exempt
[c]: checked

[a](exempt) <!-- markdown-link-check-disable-line -->
`<!-- crawlkit-ignore-start -->` [a](checked)

<!--markdown-link-check-disable-->
[a](exempt)
"""


@pytest.mark.parametrize("dialect", Dialect)
def test_comments_exempt_links(dialect):
    source = EXEMPTING.replace("<!--", "{/*").replace("-->", "*/}") if dialect is Dialect.MDX else EXEMPTING
    source = source.replace("[b]: exempt\n", "\n[b]: exempt\n")
    html = to_html(source, dialect)
    assert links(html, "[data-crawlkit-ignore]") == ["exempt"] * 7
    assert links(html, "a:not([data-crawlkit-ignore])") == ["checked"] * 4


def test_undefined_references():
    source = """[a][one] ![b][Two words] [`c`][] 見て[d][four]
[e][known] grid[row][no] f(x)[a][no] `x`[a][no] [1][2] [a-z][0-9] \\[a][no] `[a][no]` $[a][no]$ [^a][^b]
[*f*
g][five]

[known]: a.md
"""
    found = [(link.written, link.line) for link in undefined_references(parse(to_html(source)))]
    assert found == [("one", 1), ("Two words", 1), ("c", 1), ("four", 1), ("five", 3)]
