-- The tables of format 1. Never edit this: a new database is made by running every numbered file in turn.

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;  -- values are JSON
CREATE TABLE notice (message TEXT PRIMARY KEY) WITHOUT ROWID;

-- Written while crawling --------------------------------------------------------------------------------

-- Every URL that was met. One with neither a `skipped` reason nor an answer is pending.
CREATE TABLE url (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    skipped TEXT,
    ticket TEXT  -- what to queue it with, should a shorter path bring it within a limit
);

CREATE TABLE start (url_id INTEGER PRIMARY KEY, from_file INTEGER NOT NULL, expected TEXT);

-- The frontier. A row is deleted in the transaction that stores its answer.
CREATE TABLE queue (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    url TEXT NOT NULL,
    subject INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    details TEXT
);
CREATE INDEX queue_by_site ON queue (site);

CREATE TABLE answer (
    url_id INTEGER PRIMARY KEY,
    status INTEGER NOT NULL,  -- -1: no complete answer
    content_type TEXT,
    internal INTEGER NOT NULL,
    fault TEXT,
    error TEXT,
    seconds REAL NOT NULL,
    tries INTEGER NOT NULL,
    lane INTEGER NOT NULL,
    size INTEGER NOT NULL,  -- bytes received, headers included
    etag TEXT,
    last_modified TEXT,
    redirect_id INTEGER,
    is_html INTEGER NOT NULL,  -- read as an HTML page: in scope and 2xx
    charset TEXT,
    noindex INTEGER NOT NULL,
    canonical TEXT,
    title TEXT,
    description TEXT,
    h1 TEXT,
    other_schemes INTEGER NOT NULL,
    header_digest INTEGER NOT NULL,
    fields TEXT,  -- JSON object
    markup_errors TEXT,  -- JSON array of [line, message]
    sketch TEXT
);

CREATE TABLE anchor_list (url_id INTEGER PRIMARY KEY, names TEXT NOT NULL);

-- A link apart from where it stands, so that a menu is stored once. Equal rows can occur.
CREATE TABLE form (
    id INTEGER PRIMARY KEY,
    target_id INTEGER NOT NULL,  -- 0: malformed
    fragment TEXT NOT NULL,
    written TEXT NOT NULL,
    text TEXT NOT NULL,
    tag TEXT NOT NULL,
    flags INTEGER NOT NULL  -- 1 clickable, 2 loaded, 4 nofollow, 8 only a fragment, 16 malformed, 32 redirect
);

-- A page's links in order, as two JSON arrays of the same length.
CREATE TABLE link_list (url_id INTEGER PRIMARY KEY, forms TEXT NOT NULL, lines TEXT NOT NULL);

-- What is requested without being a resource: sitemap files and not-found probes.
CREATE TABLE side_file (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    named INTEGER NOT NULL,  -- 0: a guess, which may well not exist
    parent_id INTEGER,  -- the index that lists it
    status INTEGER,
    content_type TEXT,
    error TEXT,
    redirect TEXT,
    sketch TEXT
);

-- A sitemap's entries, like link_list, in rows of limited size.
CREATE TABLE entry_list (side_id INTEGER NOT NULL, forms TEXT NOT NULL, lines TEXT NOT NULL);
CREATE INDEX entry_list_by_file ON entry_list (side_id);

-- For another project's spider (meta `chooses_pages`): its items' URLs, which are all that the sitemap may list.
CREATE TABLE chosen (url_id INTEGER PRIMARY KEY);

-- Derived when the crawl ends ---------------------------------------------------------------------------

CREATE TABLE reach (
    url_id INTEGER PRIMARY KEY,
    depth INTEGER,  -- NULL: no chain of links reaches it
    parent_id INTEGER,  -- the first page that links to it, by depth and then by URL
    form_id INTEGER,  -- that link
    times_linked INTEGER NOT NULL,
    listed INTEGER NOT NULL,  -- an entry of a sitemap that was read
    indexable INTEGER NOT NULL,
    publish INTEGER NOT NULL  -- belongs in the sitemap that is written
);

CREATE TABLE finding (
    id INTEGER PRIMARY KEY,  -- in the order of kind and URL
    kind TEXT NOT NULL,
    url TEXT NOT NULL,
    message TEXT NOT NULL,
    internal INTEGER NOT NULL,
    suggestion TEXT,
    found_on_count INTEGER NOT NULL,
    is_new INTEGER NOT NULL DEFAULT 1  -- 0: the baseline has it, with every one of its referrers
);

CREATE TABLE referrer (
    finding_id INTEGER NOT NULL,
    position INTEGER NOT NULL,  -- from 0, in the order of page and line
    source_id INTEGER NOT NULL,  -- a url, or minus the id of a side_file
    form_id INTEGER,
    line INTEGER,
    is_new INTEGER NOT NULL DEFAULT 1,  -- 0: the baseline has the finding on this page
    PRIMARY KEY (finding_id, position)
) WITHOUT ROWID;
