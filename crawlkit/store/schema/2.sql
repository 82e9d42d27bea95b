-- From format 1 to 2. Once a format is released, a change goes into a file with the next number.

ALTER TABLE form RENAME TO link;
ALTER TABLE link_list RENAME forms TO link_ids;
ALTER TABLE entry_list RENAME forms TO link_ids;
ALTER TABLE reach RENAME form_id TO link_id;
ALTER TABLE referrer RENAME form_id TO link_id;
ALTER TABLE url RENAME ticket TO queued;
ALTER TABLE queue RENAME subject TO row_id;
ALTER TABLE finding ADD in_grace INTEGER NOT NULL DEFAULT 0;  -- it has failed in fewer runs than external_grace

INSERT INTO meta SELECT 'first_format', '1' WHERE EXISTS (SELECT 1 FROM meta);  -- a new database has no rows yet

ALTER TABLE answer ADD words INTEGER;
ALTER TABLE answer ADD text_signature TEXT;
ALTER TABLE answer ADD canonical_fault TEXT;
ALTER TABLE answer ADD absent TEXT;  -- this and the next five are JSON arrays
ALTER TABLE answer ADD absent_headers TEXT;
ALTER TABLE answer ADD alternates TEXT;
ALTER TABLE answer ADD images_without_alt TEXT;
ALTER TABLE answer ADD empty_links TEXT;
ALTER TABLE answer ADD json_ld_faults TEXT;
ALTER TABLE answer ADD content_length INTEGER;
ALTER TABLE answer ADD certificate_expiry REAL;  -- seconds since the epoch

-- The language versions that sitemaps give for a URL.
CREATE TABLE sitemap_alternate (url TEXT, code TEXT, target TEXT, PRIMARY KEY (url, code, target)) WITHOUT ROWID;

-- For each HTML page, derived when the crawl ends.
CREATE TABLE page_fact (
    url_id INTEGER PRIMARY KEY,
    why_not_indexable TEXT,
    linking_pages INTEGER NOT NULL,
    link_score INTEGER NOT NULL
);

ALTER TABLE answer ADD modified_is_clock INTEGER NOT NULL DEFAULT 0;
ALTER TABLE answer ADD refreshes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE answer ADD is_markup INTEGER NOT NULL DEFAULT 0;
ALTER TABLE answer ADD index_digest INTEGER;

-- What the baseline had and this crawl is known not to have, with the message that it had there.
CREATE TABLE fixed_finding (kind TEXT NOT NULL, url TEXT NOT NULL, message TEXT NOT NULL);
ALTER TABLE chosen ADD wanted INTEGER NOT NULL DEFAULT 1;  -- 0: its item was dropped before the sitemap's pipeline

ALTER TABLE finding ADD certain INTEGER NOT NULL DEFAULT 0;  -- its suggestion has no rival

-- With `sources`: where a referrer's link was written.
CREATE TABLE referrer_source (
    finding_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    file TEXT NOT NULL,  -- relative to meta `working_folder`, if it is inside that
    source_line INTEGER NOT NULL,
    source_column INTEGER NOT NULL,
    PRIMARY KEY (finding_id, position)
) WITHOUT ROWID;

-- Each faulty link in the sources, with either its replacement or the reason why it has none.
CREATE TABLE edit (
    file TEXT NOT NULL,
    source_line INTEGER NOT NULL,
    source_column INTEGER NOT NULL,
    digest TEXT NOT NULL,  -- SHA-256 of the file
    start INTEGER NOT NULL,  -- in characters
    old BLOB NOT NULL,
    new TEXT,
    reason TEXT
);

-- The path and query to request, where the link does not write them in normal form.
ALTER TABLE link ADD spelling TEXT NOT NULL DEFAULT '';
ALTER TABLE answer ADD has_scripts INTEGER NOT NULL DEFAULT 0;

ALTER TABLE answer ADD signature TEXT;

-- What each page added to the crawl, in the order of the answers. `resume` rebuilds trap detection from it.
CREATE TABLE page_yield (url_id INTEGER NOT NULL, verdict INTEGER NOT NULL, text INTEGER, trail TEXT);
