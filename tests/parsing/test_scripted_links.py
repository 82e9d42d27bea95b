"""Which `a` elements lead somewhere by script alone."""

import pytest

from crawlkit.parsing.scripted_links import scripted_links
from crawlkit.parsing.trees import parse


@pytest.mark.parametrize(
    "attributes",
    [
        "routerLink='products/category'",
        """onclick="goto('https://example.com')" """,
        """href="javascript:goTo('products')" """,
        """href=" JavaScript:window.location.href='/products'" """,
        """href="#" onclick="location = next; return false" """,
        """href="javascript:void(0)" onclick="window.open('/help')" """,
        """href="javascript:openPage('help.html')" """,
        """href="javascript:location.assign(%22/a%22)" """,
        "data-href='/a'",
    ],
)
def test_by_script_alone(attributes):
    [found] = scripted_links(parse(f"\n<a {attributes}>x</a>"))
    assert found.startswith("line 2: ")


@pytest.mark.parametrize(
    "attributes",
    [
        """href="/shoes" onclick="goTo('shoes')" """,
        """href="/a" routerLink="/a" """,
        """href="#reviews" onclick="goTo('reviews')" """,
        """href="javascript:void(0)" """,
        """href="#" onclick="toggle('menu')" """,
        """href="javascript:history.go(-1)" """,
        """onclick="location.reload()" """,
        """onclick="window.location = window.location" """,
        """onclick="location.href = '#top'" """,
        """onclick="location.href='mailto:' + address" """,
        """onclick="if (location.href == home) goToSlide(2)" """,
        """onclick="copy('https://example.com/')" """,
        "data-href='#tab'",
    ],
)
def test_links_and_buttons(attributes):
    assert scripted_links(parse(f"<a {attributes}>x</a>")) == []
