"""Downloader middlewares that work with any spider."""

from crawlkit.downloadermiddlewares.delay import DelayMiddleware
from crawlkit.downloadermiddlewares.retry import RetryMiddleware
from crawlkit.downloadermiddlewares.robots import RobotsMiddleware

__all__ = ["DelayMiddleware", "RetryMiddleware", "RobotsMiddleware"]
