"""Map a website: its link graph, a sitemap fit to publish, and every broken link."""

__version__ = "1.0.0"
