"""A site that changes and fails at random, crawled night after night into one sitemap."""

import random
import shutil

import pytest

from tests.sitemap.reading import listed
from tests.support.site import Reply, links

FAILURES = [Reply(status=500), Reply(status=502), Reply(status=403), Reply(fault="reset")]
NIGHTS = 10


class ChangingSite:
    def __init__(self, chance):
        self.chance = chance
        self.links = {"/": []}
        self.deleted, self.failing = set(), {}
        for _ in range(30):
            self.add_page()

    def add_page(self):
        path = f"/page/{len(self.links)}"
        parents = sorted(self.linked())
        self.links[path] = []
        for parent in self.chance.choices(parents, k=self.chance.choice([1, 1, 2])):
            self.links[parent].append(path)

    def change(self, is_sound):
        # Losing over half in one night is for the guard, which would keep the sitemap as it is.
        count = len(self.linked())
        minor = [path for path in sorted(self.linked() - {"/"}) if len(self.linked(without=path)) > count - 4]
        deleted, unlinked = self.chance.sample(minor, 2)
        self.deleted.add(deleted)
        self.links = {path: [link for link in targets if link != unlinked] for path, targets in self.links.items()}
        for _ in range(4):
            self.add_page()
        failing = [] if is_sound else self.chance.sample(sorted(self.links.keys() - {"/"}), 6)
        self.failing = {path: self.chance.choice(FAILURES) for path in failing}

    def linked(self, without=None):
        """The live pages that a visitor reaches when nothing fails."""
        reached, gone = ["/"], {*self.deleted, without}
        for path in reached:
            reached += [link for link in set(self.links[path]) if link not in reached and link not in gone]
        return set(reached)

    def answer(self, hit):
        if hit.target in self.failing:
            return self.failing[hit.target]
        if hit.target in self.deleted or hit.target not in self.links:
            return Reply(status=404)
        words = random.Random(hit.target).choices(["oak", "ash", "elm", "fir", "yew", "box", "bay", "fig"], k=30)
        return f"<p>{' '.join(words)}</p>{links(*self.links[hit.target])}"


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (2, 3, 4))])
def test_no_live_linked_page_leaves_and_no_deleted_page_outlasts_a_sound_night(serve, quick_crawl, tmp_path, seed):
    chance = random.Random(seed)
    model = ChangingSite(chance)
    site, sitemap = serve({"/*": model.answer}), tmp_path / "www/sitemap.xml"
    before, saved = set(), 0
    for night in range(NIGHTS):
        is_sound = night % 3 == 0
        model.change(is_sound)
        if chance.random() < 0.5:
            shutil.rmtree(tmp_path / "out", ignore_errors=True)
        run = quick_crawl(site, sitemap=sitemap, sitemap_max_urls=10, retries=0)
        now = {url.removeprefix(site.url) for url in listed(sitemap)}
        assert run.code == 0
        assert before & model.linked() <= now, night
        assert now & model.deleted <= model.failing.keys(), night
        assert now == model.linked() or not is_sound, night
        saved += sum(site / path not in run.resources for path in now & model.linked())
        before = now
    assert saved, "no failure ever hid a page"
