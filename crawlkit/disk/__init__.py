"""Crawling a folder or a repository in a plain loop, without Scrapy."""
