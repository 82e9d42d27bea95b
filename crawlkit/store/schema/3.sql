-- From format 2 to 3.

-- The frontier ------------------------------------------------------------------------------------------

ALTER TABLE answer ADD text_digest INTEGER;
ALTER TABLE queue ADD request BLOB;  -- pickled, if a user's code has changed it

-- The requests that a subclass's callbacks have made.
CREATE TABLE own_request (
    id INTEGER PRIMARY KEY,
    fingerprint BLOB,  -- NULL: the same request may be sent again
    request BLOB  -- pickled; NULL once it is finished
);

-- Copies of finished entries of the queue, whose callbacks made unfinished requests that could not be stored.
CREATE TABLE held_page (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    url TEXT NOT NULL,
    row_id INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    details TEXT,
    request BLOB
);

-- Traps -------------------------------------------------------------------------------------------------

-- The sitemap -------------------------------------------------------------------------------------------

-- The entries of the published sitemap that stay in it although the crawl could not list them.
CREATE TABLE kept_entry (url TEXT PRIMARY KEY, lastmod TEXT) WITHOUT ROWID;

-- What a page shows -------------------------------------------------------------------------------------

ALTER TABLE answer ADD is_shell INTEGER NOT NULL DEFAULT 0;

-- Findings and edits ------------------------------------------------------------------------------------

-- Of the suggestion. 0: it has a rival, 1: it is a guess, 2: it is certain.
ALTER TABLE finding RENAME certain TO confidence;

-- An edit with both a replacement and a reason is a guess. Format 2 did not tell guesses from certain edits.
UPDATE edit SET reason = 'an earlier crawlkit judged it, so ' || new || ' counts as a guess until you crawl again'
WHERE new NOTNULL;

-- The findings that were left out, by `ignore` or by their page. A later comparison must not take them for fixed.
CREATE TABLE ignored_finding (kind TEXT NOT NULL, url TEXT NOT NULL, PRIMARY KEY (kind, url)) WITHOUT ROWID;
