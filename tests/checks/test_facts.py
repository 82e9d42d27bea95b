"""Words, pages linking in, the link score, and near-duplicate texts."""

import csv
import random
from difflib import SequenceMatcher
from math import log

import networkx
import pytest
from numpy.linalg import matrix_power

from crawlkit.cli import main
from crawlkit.parsing.main_text import count_words, main_text
from crawlkit.parsing.near_duplicates import near_duplicates, text_signature
from crawlkit.parsing.trees import parse
from tests.support.site import links, redirect


def test_the_link_score_is_pagerank(serve, quick_crawl):
    rng, paths = random.Random(1), ["/", *(f"/{number}" for number in range(1, 30))]
    targets = {path: paths[:3] + rng.choices(paths, k=rng.randrange(5)) if path != "/7" else [] for path in paths}
    targets["/"] = paths
    graph = networkx.DiGraph((path, target) for path in paths for target in targets[path] if target != path)
    settled = matrix_power(networkx.google_matrix(graph), 100)[0]
    ranks = {path: log(rank * len(paths) / 0.15) for path, rank in zip(graph, settled, strict=True)}
    site = serve({path: links(*targets[path]) for path in paths})
    rows = {row["url"].removeprefix(site.url): row for row in quick_crawl(site).lines("pages.jsonl")}
    assert {path: row["linking_pages"] for path, row in rows.items()} == dict(graph.in_degree)
    expected = {path: 100 * rank / max(ranks.values()) for path, rank in ranks.items()}
    assert {path: row["link_score"] for path, row in rows.items()} == pytest.approx(expected, abs=1)


def test_facts_reach_the_csv(serve, quick_crawl):
    pages = {
        "/": links("/old", "/a", "/a") + '<a rel="nofollow" href="/b">b</a>',
        "/old": redirect("/c"),
        "/a": '<meta name="robots" content="noindex">one two',
        "/b": '<link rel="canonical" href="/b">',
        "/c": "three little words",
    }
    site = serve(pages)
    out = quick_crawl(site).out
    assert main(["report", str(out), "--format", "csv"]) == 0
    rows = {
        row["url"].removeprefix(site.url): row for row in csv.DictReader((out / "urls.csv").read_text().splitlines())
    }
    facts = {path: [rows[path][name] for name in ("why_not_indexable", "words", "linking_pages")] for path in pages}
    assert facts == {
        "/": ["", "4", "0"],
        "/old": ["", "", ""],
        "/a": ["marked noindex", "2", "1"],
        "/b": ["", "0", "1"],
        "/c": ["", "3", "1"],
    }
    assert int(rows["/b"]["link_score"]) < int(rows["/a"]["link_score"]) == int(rows["/c"]["link_score"]) == 100


@pytest.mark.parametrize(
    ("html", "words"),
    [
        ("<header>no</header><main><header>one</header>two<nav>no</nav></main><p>no", 2),
        ("<header>no</header><article><header>one</header>two</article><div id=footer>no</div>", 2),
        ("<li>one<li>two<script>no</script><p hidden>no</p><template>no</template>", 2),
        ("It’s a well-known fact — 3.5 times,&nbsp;so | • ¶", 7),
        ("日本語です。 Ελληνικά λόγια", 7),
        ("<frameset></frameset>", 0),
    ],
)
def test_words(html, words):
    tree = parse(html)
    before = tree.html
    assert count_words(main_text(tree)) == words
    assert tree.html == before


def test_near_duplicates_agree_with_an_exact_comparison():
    rng = random.Random(2)
    texts, alike = [], []
    for pair in range(120):
        words = [f"w{rng.randrange(9000)}" for _ in range(rng.choice([60, 300, 3000]))]
        start, changed = rng.randrange(10), round(len(words) * pair / 400)
        other = words[:start] + [f"x{number}{pair}" for number in range(changed)] + words[start + changed :]
        texts += [words, other]
        alike.append(SequenceMatcher(None, words, other, autojunk=False).ratio())
    signatures = [text_signature(" ".join(words).encode()) for words in texts]
    partners = {number: other for number, other, _ in near_duplicates(signatures, 0.9)}
    assert all(number ^ 1 == other for number, other in partners.items())
    assert all(2 * pair in partners for pair, ratio in enumerate(alike) if ratio > 0.96)
    assert not any(2 * pair in partners for pair, ratio in enumerate(alike) if ratio < 0.85)


def test_every_page_of_a_large_group_of_copies_is_found():
    assert len(list(near_duplicates([text_signature(b"the same three words")] * 2000, 0.9))) == 2000
