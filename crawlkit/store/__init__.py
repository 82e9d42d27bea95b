"""crawl.db: its schema and all the SQL that writes or reads it."""
