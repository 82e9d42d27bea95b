"""Everything that is written from crawl.db, one format a file.

An exporter is a function of a `StoredCrawl` (source.py) and a binary file. formats.py lists those that
`crawlkit report` offers. The formats share files.py, escaping.py, adjacency.py, places.py and unchecked.py.
"""
