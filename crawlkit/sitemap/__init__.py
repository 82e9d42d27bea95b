"""The sitemap that a crawl writes. writer.py tells the steps, and which module takes each."""
