"""Comparing a crawl with an earlier one."""
