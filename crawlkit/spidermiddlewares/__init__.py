"""Spider middlewares that decide which links are followed. They work with any spider."""

from crawlkit.spidermiddlewares.filters import FilterGroupMiddleware
from crawlkit.spidermiddlewares.relativity import RelativityMiddleware
from crawlkit.spidermiddlewares.uniqueness import UniquenessMiddleware

__all__ = ["FilterGroupMiddleware", "RelativityMiddleware", "UniquenessMiddleware"]
