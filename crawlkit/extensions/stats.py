"""Scrapy's stats collector, at the speed of a plain object."""

from scrapy.statscollectors import MemoryStatsCollector


class StatsCollector(MemoryStatsCollector):
    """The stock one intercepts every use of an attribute, only to warn of a deprecated `spider` argument."""

    __getattribute__ = object.__getattribute__
