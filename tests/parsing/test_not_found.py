import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlkit.parsing.not_found import MAX_CHARACTERS, MAX_NODES, fingerprint, same_page

SITE = "http://site.test"
PROBE = "/no-such-page-3f9a1c"
MENU = "".join(f'<li><a href="/aisle/{number}">Aisle {number}</a></li>' for number in range(300))
SMALL_PRINT = "<p>All prices include tax, and delivery is free on the mainland.</p>" * 50
SORRY = "<h1>Nothing grows here</h1><p>We looked everywhere, but there is no such address.</p>"


def in_layout(content):
    return f"<title>Garden shop</title><ul>{MENU}</ul><div>{content}</div><div>{SMALL_PRINT}</div>"


def cards(*products):
    return "".join(f'<div class="c"><a href="/{name}">{name}</a><p>A fine {name}</p></div>' for name in products)


def matches(probe, page, path="/offers"):
    a, b = fingerprint(probe, SITE + PROBE), fingerprint(page, SITE + path)
    assert same_page(a, b) is same_page(b, a)
    return same_page(a, b)


@pytest.mark.parametrize("layout", [in_layout, str])
@pytest.mark.parametrize(
    ("probe", "page"),
    [
        ("", ""),
        (f"<p>No page at <code>{PROBE}</code>.", "<p>No page at <code>/offers</code>."),
        (f"<p>No page at {SITE}{PROBE}.", f"<p>No page at {SITE}/offers?from=mail."),
        (f"<p>No results for “{PROBE[1:]}”.", "<p>No results for “offers”."),
        ("<p>Request 7f3a-99, Mon 1 Jan 11:59 AM", "<p>Request 01bc-e4, Tue 2 Jan 12:00 PM"),
        (
            f"<script>log('{PROBE}')</script><a href='/login?next={PROBE}'>Log in</a>",
            "<a href=/in>Log in</a>",
        ),
        (cards("rake", "hoe", "fork"), cards("spade", "shears", "hose", "pot")),
        ("<aside>Tip: water early</aside><img src=a.png>", "<aside>Tip: prune late</aside><img src=b.png>"),
        ("", f"<style>{' ' * MAX_CHARACTERS}</style>"),
    ],
    ids=["same", "path", "url", "name", "id and time", "hidden echo", "suggestions", "aside", "long style"],
)
def test_the_not_found_page_is_known_again(layout, probe, page):
    assert matches(layout(SORRY + probe), layout(SORRY + page))


@pytest.mark.parametrize("path", ["/", "/page", "/found", "/a b/caf%C3%A9.html"])
def test_the_path_may_be_a_word_of_the_message_or_be_shown_decoded(path):
    message = "<p>Page not found: {} is gone"
    assert matches(message.format(PROBE), message.format(path.replace("%C3%A9", "é")), path)


@pytest.mark.parametrize("layout", [in_layout, str])
@pytest.mark.parametrize(
    "content",
    [
        "<p>Closed today.</p>",
        "<h1>Nothing grows here</h1><p>Our guide to shady corners.</p>",
        '<h1>Help</h1><p>If a bookmark gives you a 404 or "page not found", ring us.</p>',
        SORRY + "<p>That is what our old site used to say.</p>",
        cards("rake", "hoe", "fork"),
        "<img src=poster.png>",
        "",
    ],
)
def test_a_real_page_is_not_the_not_found_page(layout, content):
    assert not matches(layout(SORRY), layout(content))


@pytest.mark.parametrize(
    ("probe", "page", "expected"),
    [
        ("Not found", "Not found", True),
        ("Oops", "Oops", True),
        ("<title>404</title>", "<title>404</title>", True),
        (f"页面{PROBE}不存在", "页面/offers不存在", True),
        ("页面不存在", "欢迎光临", False),
        ("Oops", "Hats", False),
        ("<title>Sorry</title>" + SORRY, "<title>Our new error page</title>" + SORRY, False),
        (f"<h1>{PROBE[1:]}</h1>", "<h1>Offers</h1><a href=/rake>Rake</a>", False),
        ("<h1>Photo</h1><img src=/0.png>", "<h1>Photo</h1><img src=/1.png>", False),
        (in_layout(""), in_layout(cards(*"abcdefgh")), False),
    ],
    ids=range(10),
)
def test_pages_with_little_of_their_own(probe, page, expected):
    assert matches(probe, page) is expected


@pytest.mark.parametrize(
    "page",
    [
        "",
        "<title>App</title><div id=root></div><noscript>Please switch JavaScript on for this.</noscript>",
        "<nav>Home</nav><div>Loading…</div><script src=app.js></script>",
        SORRY + "x" * MAX_CHARACTERS,
        SORRY + "<div>" * MAX_NODES,
    ],
    ids=["empty", "app shell", "loading", "long", "deep"],
)
def test_a_page_that_cannot_be_judged_matches_none(page):
    assert not matches(page, page)


@given(st.text(st.characters()), st.text(st.characters()))
def test_a_sketch_is_short_and_plain(text, path):
    sketch = fingerprint(f"<p>Not found</p>{text}", f"{SITE}/{path}")
    assert len(sketch) < 100
    assert json.dumps(sketch) == f'"{sketch}"'
    assert same_page(sketch, sketch)
    assert not same_page(sketch, text)


def test_the_text_of_a_shadow_root_counts():
    page = SORRY + "<div><template shadowrootmode=open><p>{}</template></div>"
    assert not matches(page.format("Nothing"), page.format("Our offers"))


def test_many_icons_are_not_taken_for_deep_nesting():
    page = SORRY + "<a href=/><svg><path d='M0'/><use href=#i /></svg><p>Home</p></a>" * 1000
    assert matches(page, page)
