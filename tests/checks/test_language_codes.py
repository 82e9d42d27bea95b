"""Which hreflang codes are valid."""

import pytest

from crawlkit.checks.language_codes import is_language_tag


@pytest.mark.parametrize("tag", ["en", "EN-gb", "zu", "zh-Hant", "zh-hant-TW"])
def test_valid(tag):
    assert is_language_tag(tag)


@pytest.mark.parametrize(
    "tag", ["", "jp", "iw", "eng", "fil", "es-419", "en-UK", "en-EU", "en_US", "en-150", "zh-Hanx", "GB-en"]
)
def test_invalid(tag):
    assert not is_language_tag(tag)
