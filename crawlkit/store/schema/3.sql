-- From format 2 to 3.

-- The frontier ------------------------------------------------------------------------------------------

ALTER TABLE answer ADD text_digest INTEGER;

-- Traps -------------------------------------------------------------------------------------------------

-- The sitemap -------------------------------------------------------------------------------------------

-- The entries of the published sitemap that stay in it although the crawl could not list them.
CREATE TABLE kept_entry (url TEXT PRIMARY KEY, lastmod TEXT) WITHOUT ROWID;

-- What a page shows -------------------------------------------------------------------------------------

-- Findings and edits ------------------------------------------------------------------------------------
