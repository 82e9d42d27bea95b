"""`python -m crawlkit`."""

import sys

from crawlkit.cli import main

if __name__ == "__main__":
    sys.exit(main())
