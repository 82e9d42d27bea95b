"""What a page's titles, descriptions and robots directives tell search engines, and where they disagree."""

from crawlkit.parsing.headers import header_text, robots_directives
from crawlkit.parsing.scan import Scan
from crawlkit.parsing.trees import Tree
from crawlkit.text import listed

_AGENTS = ("googlebot",)
_ROBOTS_METAS = "meta:is([name=robots i],[name=googlebot i])[content]:not(template *)"
_LONGEST_QUOTE = 60


def read_search_tags(scan: Scan, tree: Tree) -> None:
    """Set the document's `nofollow` and `tag_conflicts`."""
    values = [meta.attr("content") or "" for meta in tree.select(_ROBOTS_METAS)]
    values += map(header_text, scan.page.headers.get(b"X-Robots-Tag", ()))
    words = {word for value in values for word in robots_directives(value, _AGENTS)}
    if "all" in words:
        words |= {"index", "follow"}
    scan.document.nofollow = "nofollow" in words

    conflicts = {}
    if opposed := [f"{word} and no{word}" for word in ("index", "follow") if {word, f"no{word}"} <= words]:
        conflicts["robots"] = f"its robots directives say both {', and '.join(opposed)}: {_quoted(values)}"
    titles = [title.text for title in tree.select("title:not(svg *, math *, template *)")]
    descriptions = [meta.attr("content") or "" for meta in tree.select("meta[name=description i]:not(template *)")]
    for name, texts in (("titles", titles), ("descriptions", descriptions)):
        if len(texts) > 1:
            conflicts[name] = f"it has {len(texts):,} {name}: {_quoted(texts)}"
    scan.document.tag_conflicts = conflicts or None


def _quoted(texts: list[str]) -> str:
    return listed([repr(" ".join(text.split())[:_LONGEST_QUOTE]) for text in texts])
