"""Item pipelines that write graph.json, sitemap.xml and summary.json. They work with any spider."""

from crawlkit.pipelines.graph import GraphPipeline
from crawlkit.pipelines.sitemap import SitemapPipeline
from crawlkit.pipelines.summary import SummaryPipeline

__all__ = ["GraphPipeline", "SitemapPipeline", "SummaryPipeline"]
