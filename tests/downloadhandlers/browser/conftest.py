from functools import partial
from importlib.util import find_spec

import pytest

from tests.support import missing, need


@pytest.fixture
def chromium():
    if not find_spec("scrapy_playwright"):
        missing("scrapy-playwright is not installed: pip install '.[render]'")
    return need("chromium", "apt install chromium")


@pytest.fixture
def render(chromium, quick_crawl):
    return partial(quick_crawl, render=True)
