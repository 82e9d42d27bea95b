"""Finding the links in the files that a site is built from. One syntax a file."""

from collections.abc import Callable

from crawlkit.fixing.syntaxes import config, markdown, restructured_text, template
from crawlkit.fixing.syntaxes.source_link import SourceLink

Scanner = Callable[[str], list[SourceLink]]

_EXTENSIONS: dict[Scanner, str] = {
    markdown.links_in: "md markdown mdown mkd mdx qmd",
    restructured_text.links_in: "rst rest",
    template.links_in: "html htm xhtml astro css ejs erb gohtml hbs j2 jinja jinja2 jsx liquid njk php scss svelte "
    "tmpl tsx twig vue",
    config.links_in_yaml: "yml yaml",
    config.links_in_code: "toml json js cjs mjs ts mts py",
}
SCANNERS = {f".{extension}": scanner for scanner, names in _EXTENSIONS.items() for extension in names.split()}
PROSE = frozenset(each for each in SCANNERS if SCANNERS[each] in (markdown.links_in, restructured_text.links_in))
