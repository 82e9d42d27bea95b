import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlkit.checks.near_misses import Confidence, near_anchors, suggest

SITE = "http://site.test"


def nearest(dead, *live):
    found, _ = suggest([SITE + dead], (SITE + path for path in live)).get(SITE + dead, (None, False))
    return found and found.removeprefix(SITE)


@pytest.mark.parametrize(
    ("dead", "live"),
    [
        ("/About", "/about"),
        ("/a", "/a/"),
        ("/docs//intro/", "/docs/intro"),
        ("/about", "/about.html"),
        ("/about.php", "/about/"),
        ("/about.htm", "/about.html"),
        ("/logo.png", "/logo.svg"),
        ("/docs/index.html", "/docs/"),
        ("/index.php", "/"),
        ("/about.html).", "/about.html"),
        ("/about/%20%20", "/about/"),
        ("/p/99,", "/p/99"),
        ("/Search?q=1", "/search?q=1"),
        ("/abot", "/about"),
        ("/blgo/first", "/blog/first"),
        ("/docs/instalaton.html", "/docs/installation.html"),
        ("/getting_started", "/getting-started"),
        ("/reprot-2024.pdf", "/report-2024.pdf"),
    ],
)
def test_near_misses(dead, live):
    assert nearest(dead, "/other", live, "/p/98") == live


@pytest.mark.parametrize(
    ("dead", "live"),
    [
        ("/p/99", "/p/98"),
        ("/article-1234", "/article-1243"),
        ("/chapter2", "/chapter"),
        ("/song.mp3", "/song.mp4"),
        ("/v1.2", "/v1"),
        ("/a", "/b"),
        ("/cart", "/card"),
        ("/en/about", "/de/about"),
        ("/appendix-a", "/appendix-b"),
        ("/login", "/logout"),
        ("/app.js", "/app.css"),
        ("/index.js", "/"),
        ("/.env", "/"),
        ("/search?q=a", "/search?q=b"),
        ("/prodcts/spaed", "/products/spade"),
        ("/about", "/about"),
        ("/about", ":8080/about"),
    ],
)
def test_other_pages(dead, live):
    assert nearest(dead, live) is None


@given(st.permutations(["/Guides.html", "/guides/", "/guides.htm", "/guide.html"]))
def test_the_nearest_wins_in_any_order(live):
    assert nearest("/guides.html", *live) == "/Guides.html"


def test_many_at_once():
    dead = [f"{SITE}/prodcut-{number}" for number in range(100)]
    live = (f"{SITE}/product-{number}" for number in range(50, 1000))
    assert suggest(dead, live) == {url: (url.replace("prodcut", "product"), Confidence.GUESS) for url in dead[50:]}


@given(st.integers(10, 20), st.lists(st.tuples(st.integers(0, 99), st.integers(0, 3)), min_size=1, max_size=2))
def test_two_typos_are_found_wherever_they_are(length, typos):
    name = typed = "abcdefghijklmnopqrst"[:length]
    places = sorted({place % (length // 2) * 2: kind for place, kind in typos}.items(), reverse=True)
    for place, kind in places:
        first, second = typed[place : place + 2]
        slip = [second, "z" + second, "z" + first + second, second + first][kind]
        typed = typed[:place] + slip + typed[place + 2 :]
    assert nearest("/" + typed, "/" + name) == "/" + name


@given(st.lists(st.text(st.sampled_from("/ab.?%20)"))), st.lists(st.text(st.sampled_from("/ab.?%20)"))))
def test_any_text_gets_an_answer(dead, live):
    assert all(key in dead and value.url in live for key, value in suggest(dead, live).items())


def test_each_fragment_of_a_page_gets_its_own_anchor():
    anchors = ["getting-started", "install", "installs", "step-1", "usage", "Usage_"]
    found = near_anchors(["Getting_Started", "geting-startde", "instalk", "installz", "step-2", "USAGE"], anchors)
    assert found == {
        "Getting_Started": ("getting-started", Confidence.CERTAIN),
        "geting-startde": ("getting-started", Confidence.GUESS),
        "instalk": ("install", Confidence.GUESS),
        "installz": ("install", Confidence.NONE),
        "USAGE": ("Usage_", Confidence.NONE),
    }
