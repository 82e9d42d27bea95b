"""Driving each `frontier.host.Host`: telling it of answers, sending its probes, and acting on its verdicts."""

from crawlkit.downloadermiddlewares.watch.middleware import WatchMiddleware
from crawlkit.downloadermiddlewares.watch.watch import Watch

__all__ = ["Watch", "WatchMiddleware"]
