"""Runs a page's scripts in Chromium, for the option `render`.

The browser has no network of its own, so that robots.txt, the pace and the rules for credentials hold for whatever a
page requests. A page takes this way:

1. `handler` fetches it as usual, and passes it to `chromium` if it has scripts.
2. A `tab` opens it, waits until it is idle (`waiting`), scrolls it and takes its markup.
3. Meanwhile the `interceptor` catches the page's own requests, and `downloads` sends them through Scrapy.
4. The result, a `rendered_page`, takes the place of the response's body (`rendering`).

On Windows, `threaded` gives the browser an event loop of its own.

`downloads`, `program`, `rendered_page` and `rendering` can be imported without the `render` extra.
"""
