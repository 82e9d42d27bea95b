"""A real Chromium, driven by Playwright, that notes every error and every request."""

from contextlib import contextmanager

from tests.support import missing, need

DESKTOP = {"width": 1280, "height": 860}
PHONE = {"width": 360, "height": 740}


@contextmanager
def chromium():
    """While this is open Playwright's event loop is running, so `asyncio.run` fails in this thread."""
    program = need("chromium", "apt install chromium")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("playwright is not installed: pip install playwright")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


class Tab:
    """One offline page for many tests, since a new one costs more than most tests do."""

    def __init__(self, browser):
        self._page = browser.new_page(offline=True)
        self._address, self._noise = None, []
        self._page.on("request", self._on_request)
        self._page.on("dialog", self._on_dialog)
        self._page.on("console", lambda message: self._noise.append(f"console: {message.text}"))
        self._page.on("pageerror", lambda error: self._noise.append(f"error: {error.stack}"))

    def open(self, path, fragment="", viewport=DESKTOP, color_scheme="light"):
        page, is_open = self._page, self._address == path.as_uri()
        self._address = path.as_uri()
        page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=color_scheme)
        page.goto(self._address + fragment)
        if is_open and fragment:  # a change of fragment alone loads nothing
            page.reload()
        return page

    def take_noise(self):
        """What was logged, thrown, shown in a dialog or requested since the last call."""
        self._page.evaluate("0")  # events are only delivered during a call
        noise, self._noise = self._noise, []
        return noise

    def _on_request(self, request):
        if request.url.partition("#")[0] != self._address:
            self._noise.append(f"request: {request.url}")

    def _on_dialog(self, dialog):
        self._noise.append(f"dialog: {dialog.message}")
        dialog.dismiss()


def expect(subject):
    """Playwright's `expect`, imported late so that a machine without it can still collect and skip."""
    from playwright import sync_api

    sync_api.expect.set_options(timeout=20_000)
    return sync_api.expect(subject)
