"""Reading what a site sends: pages, stylesheets, robots.txt and sitemaps. Nothing here imports Scrapy or does I/O.

`reader.Reader` is the way in for a response. `links` finds a page's links, and `facts` all else that is kept of it.
"""
