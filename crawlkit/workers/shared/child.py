"""The main module of a worker that `workers=N` has started."""

import json
import os
import sys
from threading import Thread


def main() -> int:
    line = sys.stdin.buffer.readline()
    if not line:
        return 0
    # Before the slow imports, so that the parent's death is noticed at any time.
    Thread(target=_exit_with_parent, daemon=True).start()

    from scrapy.settings import Settings

    from crawlkit.errors import CrawlkitError, OptionError
    from crawlkit.options import Options
    from crawlkit.terminal.console import Console
    from crawlkit.workers.shared.worker import run_worker

    values, for_browser = json.loads(line)
    settings, values = Settings(for_browser), values | {"quiet": True}
    try:
        return run_worker(Options().with_values(**values), settings)
    except CrawlkitError as error:
        if isinstance(error, OptionError):  # any other trouble is the parent's too, which reports it
            Console(settings).error(f"a local worker cannot join: {error}")
        return error.exit_code


def _exit_with_parent() -> None:
    """The system closes the pipe however the parent ends, `kill -9` included."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    os._exit(main())  # nothing is left to save, and the parent is waiting
