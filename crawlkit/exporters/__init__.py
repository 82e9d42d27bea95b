"""Everything that is written from crawl.db, one format a file."""
