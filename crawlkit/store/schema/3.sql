-- From format 2 to 3.

-- What format 1 lacked ----------------------------------------------------------------------------------

-- It had no list of its checks. It ran the basic ones, and those that its switches turned on.
WITH kind (name, switch) AS (VALUES
    ('bad_canonical', 'check_seo'), ('bad_html', 'check_html'), ('bad_url', NULL), ('broken', NULL),
    ('duplicate_title', 'check_seo'), ('missing_anchor', 'check_anchors'), ('missing_title', 'check_seo'),
    ('mixed_content', NULL), ('orphan', NULL), ('redirect', NULL), ('sitemap_error', NULL),
    ('sitemap_not_indexable', 'check_seo'), ('soft_404', 'check_soft_404'), ('too_large', NULL), ('trap', NULL),
    ('unverified', NULL), ('wrong_redirect', NULL))
INSERT OR IGNORE INTO meta
    SELECT 'checked', (SELECT json_group_array(name) FROM kind, meta
                       WHERE key = 'options' AND (switch ISNULL OR json_extract(value, '$.' || switch)))
    FROM meta WHERE key = 'first_format';
-- Its pages lack the facts for the later checks, so those stay off if it is resumed.
UPDATE meta SET value = json_insert(value, '$.checks', json_array(), '$.skip_checks', json_array(
    'bad_hreflang', 'bad_structured_data', 'blocked_by_robots', 'deep_page', 'duplicate_content',
    'duplicate_description', 'empty_link', 'expiring_certificate', 'foreign_canonical', 'large_image', 'local_link',
    'lost_indexability', 'missing_alt', 'missing_description', 'missing_from_sitemap', 'missing_h1', 'missing_lang',
    'missing_security_header', 'missing_viewport', 'redirect_chain', 'removed_anchor', 'removed_page',
    'site_noindex', 'slow_page', 'temporary_redirect', 'thin_content', 'title_length', 'tracking_link',
    'weakly_linked', 'conflicting_tags', 'hidden_menu_page', 'large_page', 'uncrawlable_link'))
    WHERE key = 'options' AND EXISTS (SELECT 1 FROM meta WHERE key = 'first_format');
INSERT OR IGNORE INTO notice
    SELECT 'an earlier crawlkit stored this crawl; word counts and these checks need a new one: '
        || (SELECT group_concat(kind.value, ', ') FROM meta, json_each(meta.value, '$.skip_checks') AS kind
            WHERE meta.key = 'options')
    FROM meta WHERE key = 'first_format';
DELETE FROM meta WHERE key = 'first_format';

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

-- The pages that showed nothing new, each with the series that it is part of. A leaf has none.
CREATE TABLE empty_page (url_id INTEGER PRIMARY KEY, series TEXT);

-- The links of such pages that wait for the verdict on their series, or that were cut with it (meta `cut_series`).
CREATE TABLE held_link (
    url_id INTEGER NOT NULL,
    series TEXT NOT NULL,
    is_same_kind INTEGER NOT NULL,  -- as the series
    links INTEGER NOT NULL,  -- from the last page that showed something new
    depth INTEGER NOT NULL,
    details TEXT,  -- as in `queue`
    is_taken INTEGER NOT NULL DEFAULT 0,  -- it is on its way to the queue
    UNIQUE (url_id, series)
);
CREATE INDEX held_link_in_turn ON held_link (is_taken, series, is_same_kind, links);
CREATE TABLE waiting_series (name TEXT NOT NULL UNIQUE, turns INTEGER NOT NULL DEFAULT 0);

-- What format 2 had cut, or queued as doubtful, is held and judged anew. Its series is its path if it has a query,
-- and else the text of the page that linked to it, which the old trail has at [3].
UPDATE url SET skipped = 'trap', queued = (SELECT details FROM queue WHERE row_id = url.id AND site LIKE '% doubtful')
    WHERE id IN (SELECT row_id FROM queue WHERE site LIKE '% doubtful') AND id NOT IN (SELECT url_id FROM answer);
DELETE FROM queue WHERE site LIKE '% doubtful' AND row_id NOT IN (SELECT url_id FROM answer);
INSERT INTO held_link (url_id, series, is_same_kind, links, depth, details)
    SELECT id, iif(instr(url, '?'), 'views of ' || substr(url, 1, instr(url, '?')), 'text ' || json_extract(queued, '$.trail[3]')),
           1, json_extract(queued, '$.trail[1]'), json_extract(queued, '$.trail[0]'), json_remove(queued, '$.doubtful')
    FROM url WHERE skipped = 'trap' AND queued NOTNULL;
UPDATE held_link SET details = json_set(details, '$.trail', json_array(series, 1));
INSERT INTO waiting_series (name) SELECT DISTINCT series FROM held_link;
INSERT INTO empty_page
    SELECT id, iif(instr(url, '?'), 'views of ' || substr(url, 1, instr(url, '?')), 'text ' || text)
    FROM page_yield CROSS JOIN url ON id = url_id GROUP BY id HAVING max(verdict) IN (1, 2);
UPDATE queue SET site = replace(site, ' doubtful', ''), details = json_remove(details, '$.trail', '$.doubtful');
UPDATE url SET queued = iif(skipped = 'trap', NULL, json_remove(queued, '$.trail', '$.doubtful')) WHERE queued NOTNULL;

-- The URLs that were skipped as echoes of a page above them are one series, which is cut and has no sample left.
INSERT INTO held_link (url_id, series, is_same_kind, links, depth) SELECT id, 'echoes', 1, 0, 0 FROM url WHERE skipped = 'echo';
INSERT INTO meta SELECT 'cut_series', '{"echoes":[0,0]}' WHERE EXISTS (SELECT 1 FROM url WHERE skipped = 'echo');
UPDATE url SET skipped = 'trap' WHERE skipped = 'echo';
DELETE FROM meta WHERE key = 'echoes';
DROP TABLE page_yield;

-- The sitemap -------------------------------------------------------------------------------------------

-- The entries of the published sitemap that stay in it although the crawl could not list them.
CREATE TABLE kept_entry (url TEXT PRIMARY KEY, lastmod TEXT) WITHOUT ROWID;

-- What a page shows -------------------------------------------------------------------------------------

ALTER TABLE answer ADD is_shell INTEGER NOT NULL DEFAULT 0;
ALTER TABLE answer ADD nofollow INTEGER;
ALTER TABLE answer ADD tag_conflicts TEXT;
ALTER TABLE answer ADD scripted_links TEXT;
-- The kinds that need those three have joined groups that an unfinished crawl may have asked for.
INSERT OR IGNORE INTO notice
    SELECT 'an earlier crawlkit began this crawl; conflicting_tags, hidden_menu_page and uncrawlable_link miss faults '
        || 'on the pages that it read'
    FROM meta, json_each(meta.value, '$.checks') AS name
    WHERE meta.key = 'options' AND name.value IN ('all', 'indexing', 'links')
      AND NOT EXISTS (SELECT 1 FROM meta WHERE key = 'state' AND json_extract(value, '$') = 'finished');
ALTER TABLE side_file ADD words INTEGER;  -- of a former page

-- Findings and edits ------------------------------------------------------------------------------------

-- Of the suggestion. 0: it has a rival, 1: it is a guess, 2: it is certain.
ALTER TABLE finding RENAME certain TO confidence;

-- An edit with both a replacement and a reason is a guess. Format 2 did not tell guesses from certain edits.
UPDATE edit SET reason = 'an earlier crawlkit judged it, so ' || new || ' counts as a guess until you crawl again'
WHERE new NOTNULL;

-- The findings that were left out, by `ignore` or by their page. A later comparison must not take them for fixed.
CREATE TABLE ignored_finding (kind TEXT NOT NULL, url TEXT NOT NULL, PRIMARY KEY (kind, url)) WITHOUT ROWID;

-- The audit ---------------------------------------------------------------------------------------------

-- The pages that only show another page in some other way, or are part of a trap. Content checks leave them out.
CREATE TABLE view_page (url_id INTEGER PRIMARY KEY);

-- The links that were fixed since the baseline, of the findings that remain in other places.
CREATE TABLE fixed_place (
    kind TEXT NOT NULL,
    url TEXT NOT NULL,
    page TEXT NOT NULL,
    text TEXT NOT NULL,
    tag TEXT NOT NULL,
    line INTEGER,
    written TEXT
);

-- Content -----------------------------------------------------------------------------------------------

-- With `content`: all the blocks of each HTML page, as JSON. It is a BLOB since its secrets are masked already.
CREATE TABLE page_text (url_id INTEGER PRIMARY KEY, blocks BLOB NOT NULL);

-- The marks of the blocks that most pages under a URL repeat, as a JSON array.
CREATE TABLE template (section TEXT PRIMARY KEY, marks TEXT NOT NULL);

-- The pages of the crawl before that failed in this one or were not reached, with their own blocks.
CREATE TABLE kept_text (url TEXT PRIMARY KEY, blocks BLOB NOT NULL);

-- changes.jsonl, if meta `has_changes`.
CREATE TABLE page_change (
    url TEXT NOT NULL,
    change TEXT NOT NULL,
    old_url TEXT,
    lines TEXT NOT NULL,  -- the first that differ, each after a - or a +
    line_count INTEGER NOT NULL
);

-- What `changed_only` has yet to hand over. A page with a body is held until the crawl's end, any other for the next.
CREATE TABLE pending_page (url TEXT PRIMARY KEY, depth INTEGER, headers BLOB, body BLOB);

-- With `changed_only`: the SHA-256 of each file that `bodies` names.
CREATE TABLE body_digest (url TEXT PRIMARY KEY, digest BLOB);
