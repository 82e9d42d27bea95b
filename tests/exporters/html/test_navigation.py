"""Getting about: addresses, history, the keyboard, a phone, and the two themes."""

import pytest

from tests.exporters.html.reading import addresses, detail, go
from tests.support.browser import PHONE, expect


def test_the_address_holds_the_search_and_the_order(sample, open_report):
    page = open_report(sample.out, "#/urls")
    page.get_by_role("searchbox").fill("guide/")
    page.get_by_role("button", name="URL").click()
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value("guide/")
    expect(addresses(page).first).to_have_text("/docs/guide/lost.png")


def test_a_url_is_opened_by_keyboard_and_back_returns_to_its_row(sample, open_report):
    page = open_report(sample.out)
    page.keyboard.press("/")
    page.keyboard.type("shop/item")
    for key in ("ArrowDown", "End", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_contain_text("/shop/item-118")
    page.go_back()
    expect(page.get_by_role("grid")).to_be_focused()
    expect(page.locator("[aria-selected=true]")).to_contain_text("/shop/item-118")
    expect(page.locator("[aria-selected=true]")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#tabs [aria-current]")).to_have_text("Overview")
    page.go_forward()
    expect(page.get_by_role("searchbox")).to_have_value("shop/item")


def test_the_tab_key_reaches_the_sections_and_their_controls(sample, open_report):
    page = open_report(sample.out)
    for key in (*["Tab"] * 4, "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("Findings")
    for key in (*["Tab"] * 5, "Space"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="By page to edit")).to_have_attribute("aria-pressed", "true")


def test_what_is_unknown_in_an_address_is_named_and_the_rest_is_obeyed(sample, open_report):
    page = open_report(sample.out)
    for fragment, shown, unknown in [
        ("#/url?u=%", "This URL is not in the report", []),
        ("#/finding?kind=broken&u=x", "This finding is not in the report", []),
        ("#/constructor", "4 problems to fix", ["constructor"]),
        ("#/urls?sort=__proto__&depth=x&ms=-&status=404", "3 of 131 URLs", ["sort=__proto__", "depth=x", "ms=-"]),
        ("#/urls?status=500&type=a/b", "No URL matches", []),
        ("#/urls?staus=404", "131 URLs", ["staus=404"]),
        ("#/findings?kind=none&by=what&new=1", "5 findings", ["kind=none", "by=what", "new=1"]),
        ("#/findings?kind=bad_url", "No finding matches", []),
        ("#/structure?folder=http://nowhere/a/", "No URL is in this folder", []),
    ]:
        go(page, fragment)
        expect(page.locator("main")).to_contain_text(shown)
        expect(page.get_by_role("alert").locator("code")).to_have_text(unknown)


def test_a_phone_sorts_by_a_column_that_it_otherwise_hides(sample, open_report):
    page = open_report(sample.out, "#/urls", viewport=PHONE)
    expect(page.get_by_role("columnheader")).to_have_text(["Status", "URL", "Time"])
    page.get_by_label("Order").select_option("Pages in, descending")
    expect(page.get_by_role("row").nth(1).get_by_role("gridcell")).to_have_text(["200", "/shop/Shop", "121"])


def test_every_view_fits_a_phone(sample, open_report):
    page = open_report(sample.out, viewport=PHONE)
    views = [
        "#/",
        "#/tasks",
        f"#/finding?kind=broken&u={sample.url}/gone",
        "#/findings",
        "#/findings?by=page",
        "#/urls",
        "#/structure",
    ]
    for fragment in [*views, detail(f"{sample.url}/docs/guide/")]:
        go(page, fragment)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], fragment


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_theme_follows_the_system_until_it_is_switched(sample, open_report, scheme):
    page = open_report(sample.out, color_scheme=scheme)

    def is_dark():
        return page.evaluate(r"getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128")

    assert is_dark() == (scheme == "dark")
    page.get_by_role("button", name="Dark theme").click()
    assert is_dark() == (scheme == "light")
    page.reload()
    assert is_dark() == (scheme == "light")
    page.get_by_role("button", name="Dark theme").click()
    page.emulate_media(color_scheme="dark" if scheme == "light" else "light")
    page.reload()
    assert is_dark() == (scheme == "light"), "it follows the system again"
