"""Seeded random sites, and a plain model of what a crawl of one must find."""

import random
from dataclasses import dataclass, field
from hashlib import sha256

from tests.support.site import Reply, redirect

ELSEWHERE = "http://elsewhere.test/"


@dataclass
class RandomSite:
    links: dict = field(default_factory=dict)  # path -> [(target, nofollow)]
    redirects: dict = field(default_factory=dict)
    errors: dict = field(default_factory=dict)
    listed: list = field(default_factory=list)  # in /map.xml

    @classmethod
    def make(cls, seed, size=60):
        rng, site = random.Random(seed), cls()
        paths = [f"/{rng.choices(['p', 'drafts', 'staff'], [18, 1, 1])[0]}/{n}" for n in range(size)]
        targets = ["/", *paths, ELSEWHERE]
        site.links["/"] = [(path, False) for path in rng.sample(paths, 5)]
        for path in paths:
            kind = rng.random()
            if kind < 0.25:
                site.redirects[path] = rng.choice([*site.redirects, path] if kind < 0.1 else targets)
            elif kind < 0.32:
                site.errors[path] = rng.choice([403, 404, 410])
            else:
                site.links[path] = [(rng.choice(targets), rng.random() < 0.1) for _ in range(rng.randint(1, 5))]
        site.listed = rng.sample(paths, 4)
        return site

    def pages(self, seed=0, longest_wait=0.004):
        """The seed decides how long each answer takes, and so the order in which they come."""
        pages = {path: redirect(target) for path, target in self.redirects.items()}
        pages |= {path: Reply(status=status) for path, status in self.errors.items()}
        for path, links in self.links.items():
            text = "".join(chr(ord("a") + byte % 26) for byte in sha256(path.encode()).digest()[:12])  # or it is a trap
            anchors = "".join(f'<a href="{to}" rel="{"nofollow" * off}">on</a>' for to, off in links)
            pages[path] = Reply(f"<p>{text}</p>{anchors}")
        rng = random.Random(seed)
        for reply in pages.values():
            reply.wait = longest_wait * rng.choice([0, 0, 1, 5])
        pages["/robots.txt"] = "User-agent: *\nDisallow: /staff/\nSitemap: /map.xml"
        pages["/map.xml"] = lambda hit: "".join(
            ["<urlset>", *(f"<url><loc>http://{hit.headers['Host']}{p}</loc></url>" for p in self.listed), "</urlset>"]
        )
        return pages

    def targets(self, path):
        return [self.redirects[path]] if path in self.redirects else [to for to, _ in self.links.get(path, ())]

    def distances(self, requested, roots):
        """Links from the roots, over the requested pages. A redirect costs nothing."""
        distance, changed = dict(roots), True
        while changed:
            changed = False
            for path in requested & distance.keys():
                further = distance[path] + (path not in self.redirects)
                for target in self.targets(path):
                    if further < distance.get(target, further + 1):
                        distance[target], changed = further, True
        return distance

    def expected(self, max_depth=-1, max_redirects=10, nofollow=False, filters=None, sitemap_sources=None):
        """Each path that must be requested, and its depth. `filters` is taken to exclude /drafts/."""
        entries = self.listed if sitemap_sources else []
        barred = (ELSEWHERE, "/staff/", *(["/drafts/"] if filters else []))
        requested, before = {"/"}, set()
        while requested != before:
            before = set(requested)
            links = [link for path in before for link in self.links.get(path, ())]
            wanted = {"/", *entries, *(to for to, off in links if not (off and nofollow))}
            met = {*wanted, *(to for to, _ in links)}
            wanted |= met & {self.redirects.get(path) for path in before}  # a link to it makes it no hop
            for _ in range(max_redirects):
                met = {self.redirects[path] for path in met & before if path in self.redirects}
                wanted |= met
            distance = self.distances(before, dict.fromkeys(entries, 1) | {"/": 0})
            requested |= {p for p in wanted if not p.startswith(barred) and not 0 <= max_depth < distance[p]}
        depths = self.distances(requested, {"/": 0})
        return {path: depths.get(path) for path in requested}
