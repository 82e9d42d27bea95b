"""An asyncio HTTP/1.1 client made for crawling, and a folder that answers like a server. No Scrapy here."""
