"""Item pipelines that write graph.json, sitemap.xml and summary.json. They work with any spider."""

from crawlkit.pipelines.outputs import GraphPipeline, SitemapPipeline, SummaryPipeline

__all__ = ["GraphPipeline", "SitemapPipeline", "SummaryPipeline"]
