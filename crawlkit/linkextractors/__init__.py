"""Link extractors find the links in a response."""

from crawlkit.linkextractors.group import Extractor, ExtractorGroup
from crawlkit.linkextractors.rule import LinkExtractor

__all__ = ["Extractor", "ExtractorGroup", "LinkExtractor"]
