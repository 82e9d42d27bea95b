"""A real Chromium, driven by Playwright, that notes every error and every request."""

from contextlib import contextmanager

from tests.support import missing, need

DESKTOP = {"width": 1280, "height": 860}
PHONE = {"width": 360, "height": 740}


@contextmanager
def chromium():
    """While this is open, Playwright's event loop counts as running, so `asyncio.run` fails in this thread."""
    program = need("chromium", "apt install chromium")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("playwright is not installed: pip install playwright")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@contextmanager
def quiet_page(browser, path, fragment="", viewport=DESKTOP, **options):
    """Open a file. On leaving, fail if the page logged anything, threw, opened a dialog or asked for more."""
    context = browser.new_context(viewport=viewport, offline=True, **options)
    context.set_default_timeout(15_000)
    page, noise, address = context.new_page(), [], path.as_uri()

    def on_request(request):
        if request.url.partition("#")[0] != address:
            noise.append(f"request: {request.url}")

    def on_dialog(dialog):
        noise.append(f"dialog: {dialog.message}")
        dialog.dismiss()

    context.on("request", on_request)
    page.on("dialog", on_dialog)
    page.on("console", lambda message: noise.append(f"console: {message.text}"))
    page.on("pageerror", lambda error: noise.append(f"error: {error.stack}"))
    try:
        page.goto(address + fragment)
        yield page
    finally:
        context.close()
    assert not noise, noise
