"""The kinds of finding, in the order in which reports show them, with what each means."""

KINDS = {
    "broken": "The link leads to an error or to no answer",
    "bad_url": "The link cannot be parsed",
    "missing_anchor": "The page has no such id or name",
    "wrong_redirect": "The URL does not end at its expected target with a 200",
    "soft_404": "The answer is a 200, but it is the site's not-found page",
    "mixed_content": "An https page loads an http asset",
    "sitemap_error": "The sitemap cannot be loaded or parsed",
    "unverified": "The server would not say whether the link works",
    "too_large": "The body is larger than max_bytes",
    "trap": "The URL looks like part of an endless series",
    "bad_canonical": "The canonical URL is dead, redirects or is noindex",
    "sitemap_not_indexable": "A sitemap lists a URL that is not an indexable 200",
    "orphan": "A sitemap lists the page, but no chain of links reaches it",
    "missing_title": "The page has no title",
    "duplicate_title": "Another indexable page has the same title",
    "bad_html": "The page has unclosed or stray tags",
    "redirect": "The link points at a redirect",
}
