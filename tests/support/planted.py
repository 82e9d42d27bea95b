"""Seeded sites with planted causes, each with the edit that mends it."""

from itertools import product
from random import Random

from tests.support.applications.application import prose
from tests.support.site import Reply, redirect

FOLDERS = ("guides", "news", "shop", "people")
OPTIONS = {"checks": "all", "skip_checks": "local_link,slow_page,soft_404", "check_external": True}

# What the task's title says of each cause.
CAUSES = {
    "copies in folders": "Pages have copies under `/",
    "copies by a parameter": "with `?from=`",
    "dead links in the footer": "Broken links in the footer",
    "a logo without alt": "Images without alt text in the header",
    "a section without a viewport": "lacks a viewport",
    "one description for a section": "Many pages have the description `All about us`",
    "a long ending to titles": "makes titles too long",
    "a moved folder": "What was under `/archive/` has moved to `/",
    "a host that refuses": "refuses to be checked",
    "a redirect rule": "URLs redirect to the same path with `/` at its end",
    "sign-in URLs": "URLs like `/login?next=*` are closed",
}


class PlantedSite:
    """`pages(causes)` gives the site with these causes in it. It also has a few faults that share no cause."""

    def __init__(self, seed, other_host):
        self.seed, self.other_host = seed, other_host
        rng = Random(seed)
        names = list(dict.fromkeys(prose(seed, 80).split()))
        self.paths = [f"/{folder}/{names.pop()}/" for folder in FOLDERS for _ in range(rng.randint(8, 14))]
        self.section = {cause: f"/{rng.choice(FOLDERS)}/" for cause in CAUSES}
        self.related = {path: rng.sample(self.paths, 4) for path in self.paths}
        self.thin, self.headless, self.undescribed = rng.sample(self.paths, 3)
        self.dead = [f"/{names.pop()}" for _ in range(rng.randint(2, 6))]

    def pages(self, causes, canonical=()):
        """The causes of copies that are in `canonical` keep their copies, which name their originals."""
        pages = {path: self._page(path, causes) for path in self.paths}
        copies = {}
        for cause, marks in (("copies in folders", ("/da{}", "/ko{}")), ("copies by a parameter", ("{}?from=mail",))):
            for mark, path in product(marks if cause in causes else (), self._in(cause)):
                head = f'<link rel="canonical" href="{path}">' * (cause in canonical)
                copies[mark.format(path)] = self._page(path, causes, head)
        pages["/"] = self._page("/", causes, links=[*self.paths, *copies])
        pages |= {path.rstrip("/"): redirect(path) for path in self.paths}
        return pages | copies | {"/login?*": Reply("Sign in", 403), "/logo.png": Reply(b"\x89PNG")}

    def _in(self, cause):
        return [path for path in self.paths if path.startswith(self.section[cause])]

    def _page(self, path, causes, head="", links=()):
        def has(cause):
            return cause in causes and path.startswith(self.section[cause])

        title = f"On {prose((self.seed, path, 'title'), 3)}"
        if has("a long ending to titles"):
            title += " | The Company for Guides, News, Shops and People, since 1902"
        if not has("a section without a viewport"):
            head += '<meta name="viewport" content="width=device-width">'
        if has("one description for a section"):
            head += '<meta name="description" content="All about us">'
        elif path != self.undescribed:
            head += f'<meta name="description" content="About {path}">'
        links = [*links, *(self._link_to(each, causes) for each in self.related.get(path, ()))]
        if has("a host that refuses"):
            links.append(f"{self.other_host}{path}")
        header = f'<img src="/logo.png" {"" if "a logo without alt" in causes else "alt=Logo"}>'
        if "sign-in URLs" in causes:
            header += f'<a href="/login?next={path}">Sign in</a>'
        footer = self.dead if "dead links in the footer" in causes else ()
        heading = "" if path == self.headless else f"<h1>{prose(path, 2)}</h1>"
        text = prose((self.seed, path), 120 if path == self.thin else 260)
        return (
            f'<!doctype html><html lang="en"><head><title>{title}</title>{head}</head><body><header>{header}</header>'
            f"<main>{heading}<p>{text}</p>{_anchors(links)}</main><footer>{_anchors(footer)}</footer></body></html>"
        )

    def _link_to(self, path, causes):
        if path.startswith(self.section["a moved folder"]):
            return path.replace(self.section["a moved folder"], "/archive/") if "a moved folder" in causes else path
        return path.rstrip("/") if "a redirect rule" in causes else path


def _anchors(hrefs):
    return " ".join(f'<a href="{href}">{prose(href, 1)}</a>' for href in hrefs)
