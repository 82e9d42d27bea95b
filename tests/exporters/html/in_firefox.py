"""python -m tests.exporters.html.in_firefox PROGRAM REPORT FOLDER FRAGMENT...

Exports, copies and prints each view into FOLDER: 0.csv, 0.txt and 0.pdf for the first, and so on.
"""

import sys
import time
from pathlib import Path

from tests.support.firefox import firefox

PRESS = "[...document.querySelectorAll('button')].find((button) => button.textContent === '{}').click()"
OUTCOME = "document.querySelector('.outcome').textContent"


def wait_for(get):
    deadline = time.monotonic() + 60
    while not (value := get()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def main(program, report, folder, *fragments):
    folder = Path(folder)
    downloads = folder / "downloads"
    downloads.mkdir()
    with firefox(program, folder / "profile", downloads) as browser:
        for number, fragment in enumerate(fragments):
            browser.open(Path(report).as_uri() + fragment)
            browser.evaluate(PRESS.format("Export CSV"))
            (file,) = wait_for(lambda: [path for path in downloads.glob("*.csv") if path.stat().st_size])
            file.rename(folder / f"{number}.csv")
            browser.evaluate(PRESS.format("Copy"))
            wait_for(lambda: browser.evaluate(OUTCOME).startswith("Copied"))
            (folder / f"{number}.txt").write_bytes(browser.evaluate("navigator.clipboard.readText()").encode())
            (folder / f"{number}.pdf").write_bytes(browser.pdf())
        assert not browser.errors, browser.errors


if __name__ == "__main__":
    main(*sys.argv[1:])
