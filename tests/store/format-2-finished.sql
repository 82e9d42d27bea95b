-- A crawl as format 2 stored it. Never edit this: later formats must open it as it is.
PRAGMA application_id = 1667983732;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE anchor_list (url_id INTEGER PRIMARY KEY, names TEXT NOT NULL);
INSERT INTO "anchor_list" VALUES(4,'["here"]');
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
, words INTEGER, text_signature TEXT, canonical_fault TEXT, absent TEXT, absent_headers TEXT, alternates TEXT, images_without_alt TEXT, empty_links TEXT, json_ld_faults TEXT, content_length INTEGER, certificate_expiry REAL, modified_is_clock INTEGER NOT NULL DEFAULT 0, refreshes INTEGER NOT NULL DEFAULT 0, is_markup INTEGER NOT NULL DEFAULT 0, index_digest INTEGER, has_scripts INTEGER NOT NULL DEFAULT 0, signature TEXT);
INSERT INTO "answer" VALUES(1,200,'text/html',1,NULL,NULL,0.0102,1,1,247,NULL,NULL,NULL,1,'utf-8',0,NULL,'Home',NULL,'Hello',0,0,'{"heading":"Hello"}',NULL,NULL,10,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,247,NULL,0,0,1,2683918911,0,'pbi/yROIIzQAAAAAAAAAAAgAAABFT5gCjyAP8oamEDYOqq7v9Y3sxhOIIzRRlIGv5E3HBA==');
INSERT INTO "answer" VALUES(3,301,NULL,1,NULL,NULL,0.0275,1,1,0,NULL,NULL,4,0,NULL,0,NULL,NULL,NULL,NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,0,0,0,NULL,0,NULL);
INSERT INTO "answer" VALUES(4,200,'text/html',1,NULL,NULL,0.0175,1,1,46,'"v1"',NULL,NULL,1,'utf-8',0,NULL,'Page',NULL,NULL,0,0,'{"heading":null}',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,46,NULL,0,0,1,NULL,0,'dc1FinXNRYoAAAAAAAAAAAEAAADjMv9Rdc1Fig==');
INSERT INTO "answer" VALUES(5,404,'text/html',1,NULL,NULL,0.0184,1,1,9,NULL,NULL,NULL,0,NULL,0,NULL,NULL,NULL,NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,9,NULL,0,0,0,NULL,0,NULL);
INSERT INTO "answer" VALUES(7,200,'text/html',1,NULL,NULL,0.0038,1,1,21,NULL,NULL,NULL,1,'utf-8',0,NULL,'Island',NULL,NULL,0,0,'{"heading":null}',NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,21,NULL,0,0,1,NULL,0,'dc1FinXNRYoAAAAAAAAAAAEAAACr6Q2jdc1Fig==');
CREATE TABLE chosen (url_id INTEGER PRIMARY KEY, wanted INTEGER NOT NULL DEFAULT 1);
INSERT INTO "chosen" VALUES(1,1);
INSERT INTO "chosen" VALUES(3,1);
INSERT INTO "chosen" VALUES(4,1);
INSERT INTO "chosen" VALUES(5,1);
INSERT INTO "chosen" VALUES(7,1);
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
CREATE TABLE entry_list (side_id INTEGER NOT NULL, link_ids TEXT NOT NULL, lines TEXT NOT NULL);
INSERT INTO "entry_list" VALUES(1,'[7]','[1]');
CREATE TABLE finding (
    id INTEGER PRIMARY KEY,  -- in the order of kind and URL
    kind TEXT NOT NULL,
    url TEXT NOT NULL,
    message TEXT NOT NULL,
    internal INTEGER NOT NULL,
    suggestion TEXT,
    found_on_count INTEGER NOT NULL,
    is_new INTEGER NOT NULL DEFAULT 1  -- 0: the baseline has it, with every one of its referrers
, in_grace INTEGER NOT NULL DEFAULT 0, certain INTEGER NOT NULL DEFAULT 0);
INSERT INTO "finding" VALUES(0,'bad_url','http://[bad','not a valid URL',1,NULL,1,1,0,0);
INSERT INTO "finding" VALUES(1,'broken','http://old.test/gone','HTTP 404 Not Found',1,NULL,1,1,0,0);
INSERT INTO "finding" VALUES(2,'missing_anchor','http://old.test/page#nowhere','no id or name ''nowhere'' in the page',1,NULL,1,1,0,0);
INSERT INTO "finding" VALUES(3,'orphan','http://old.test/island','a sitemap lists it, but no chain of links reaches it',1,NULL,1,1,0,0);
INSERT INTO "finding" VALUES(4,'redirect','http://old.test/moved','301 redirect to http://old.test/page',1,NULL,1,1,0,0);
CREATE TABLE fixed_finding (kind TEXT NOT NULL, url TEXT NOT NULL, message TEXT NOT NULL);
CREATE TABLE "link" (
    id INTEGER PRIMARY KEY,
    target_id INTEGER NOT NULL,  -- 0: malformed
    fragment TEXT NOT NULL,
    written TEXT NOT NULL,
    text TEXT NOT NULL,
    tag TEXT NOT NULL,
    flags INTEGER NOT NULL  -- 1 clickable, 2 loaded, 4 nofollow, 8 only a fragment, 16 malformed, 32 redirect
, spelling TEXT NOT NULL DEFAULT '');
INSERT INTO "link" VALUES(1,3,'','/moved','/moved','a',1,'');
INSERT INTO "link" VALUES(2,4,'nowhere','/page#nowhere','/page#nowhere','a',1,'');
INSERT INTO "link" VALUES(3,5,'','/gone','/gone','a',1,'');
INSERT INTO "link" VALUES(4,6,'','/closed','/closed','a',1,'');
INSERT INTO "link" VALUES(5,2,'','http://away.test/','http://away.test/','a',1,'');
INSERT INTO "link" VALUES(6,0,'','http://[bad','http://[bad','a',17,'');
INSERT INTO "link" VALUES(7,7,'','http://old.test/island','','sitemap',1,'');
INSERT INTO "link" VALUES(8,4,'','/page','','redirect',32,'');
INSERT INTO "link" VALUES(9,1,'','/','/','a',1,'');
CREATE TABLE link_list (url_id INTEGER PRIMARY KEY, link_ids TEXT NOT NULL, lines TEXT NOT NULL);
INSERT INTO "link_list" VALUES(1,'[1,2,3,4,5,6]','[2,3,4,5,6,7]');
INSERT INTO "link_list" VALUES(3,'[8]','[null]');
INSERT INTO "link_list" VALUES(4,'[9]','[1]');
INSERT INTO "link_list" VALUES(5,'[]','[]');
INSERT INTO "link_list" VALUES(7,'[]','[]');
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "meta" VALUES('base_url','"http://old.test/"');
INSERT INTO "meta" VALUES('blind_start','false');
INSERT INTO "meta" VALUES('checked','["bad_url","broken","missing_anchor","mixed_content","orphan","redirect","sitemap_error","too_large","trap","unverified","wrong_redirect"]');
INSERT INTO "meta" VALUES('custom_checks','[]');
INSERT INTO "meta" VALUES('domains','[]');
INSERT INTO "meta" VALUES('exit_code','0');
INSERT INTO "meta" VALUES('failure','null');
INSERT INTO "meta" VALUES('finish_reason','"finished"');
INSERT INTO "meta" VALUES('finished_at','"2026-12-30T00:08:08+00:00"');
INSERT INTO "meta" VALUES('ignored_counts','{}');
INSERT INTO "meta" VALUES('options','{"url":["http://old.test/"],"urls_file":null,"urls_columns":[],"follow":true,"folder":null,"sources":[],"files":[],"out":null,"profile":null,"resume":false,"incremental":false,"fail_on":[],"baseline":null,"ignore":[],"ignore_file":[],"accept":[],"quiet":true,"max_depth":-1,"max_pages":0,"max_seconds":0.0,"max_variants":0,"detect_traps":true,"subdomains":false,"domain_regex":null,"stay_under":false,"check_external":false,"filters":[],"ignore_query":false,"drop_params":[],"nofollow":false,"tags":["all"],"base_tag":"base:href","base_choice":"first","base_headers":[],"sitemap_sources":["robots"],"sitemap_depth":-1,"sitemap_delay":0.0,"extract":{"heading":"h1"},"render":false,"browser":null,"concurrency":1,"delay":0.0,"delay_scope":"host","retries":2,"retry_delay":1.0,"outage_wait":120.0,"max_redirects":10,"timeout":30.0,"max_bytes":52428800,"user_agent":"crawlkit/1.1.0","robots":true,"robots_agent":"crawlkit","login_url":null,"allow_actions":[],"verify_tls":true,"ca_file":null,"ca_dir":null,"client_cert":null,"client_key":null,"http2":true,"proxy":null,"resolve":[],"bind":null,"private_hosts":null,"check_external_anchors":false,"external_cache":null,"external_cache_age":7.0,"external_grace":0,"redis_url":null,"crawl_id":null,"workers":1,"sitemap":true,"sitemap_name":"sitemap","sitemap_index_name":null,"sitemap_numbered":false,"sitemap_url":null,"sitemap_max_urls":50000,"sitemap_max_mb":50.0,"sitemap_tags":[],"sitemap_gzip":false,"sitemap_force":false,"graph":true,"report":true,"logs":[],"log_formats":["csv"],"log_dir":null,"log_rewrite":false,"log_keep":100,"csv_separator":",","checks":[],"skip_checks":[],"check_limits":{},"check_anchors":true,"check_html":false,"check_soft_404":false,"check_seo":false,"link_handlers":[],"link_extractors":[],"link_transformers":[],"link_filters":[],"_given":["concurrency","extract","out","quiet","sitemap_sources","url"],"_withheld":[],"_notices":[],"_spellings":{}}');
INSERT INTO "meta" VALUES('outputs','["checks","graph","sitemap","summary"]');
INSERT INTO "meta" VALUES('sitemap_left_out','{}');
INSERT INTO "meta" VALUES('started_at','"2026-12-30T00:08:06+00:00"');
INSERT INTO "meta" VALUES('state','"finished"');
INSERT INTO "meta" VALUES('version','"1.1.0"');
CREATE TABLE notice (message TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE page_fact (
    url_id INTEGER PRIMARY KEY,
    why_not_indexable TEXT,
    linking_pages INTEGER NOT NULL,
    link_score INTEGER NOT NULL
);
INSERT INTO "page_fact" VALUES(1,NULL,1,100);
INSERT INTO "page_fact" VALUES(4,NULL,1,100);
INSERT INTO "page_fact" VALUES(7,NULL,0,15);
CREATE TABLE page_yield (url_id INTEGER NOT NULL, verdict INTEGER NOT NULL, text INTEGER, trail TEXT);
INSERT INTO "page_yield" VALUES(1,7,3384785061,NULL);
INSERT INTO "page_yield" VALUES(4,7,2319830389,NULL);
INSERT INTO "page_yield" VALUES(7,2,2319830389,NULL);
CREATE TABLE queue (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    url TEXT NOT NULL,
    row_id INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    details TEXT
);
CREATE TABLE reach (
    url_id INTEGER PRIMARY KEY,
    depth INTEGER,  -- NULL: no chain of links reaches it
    parent_id INTEGER,  -- the first page that links to it, by depth and then by URL
    link_id INTEGER,  -- that link
    times_linked INTEGER NOT NULL,
    listed INTEGER NOT NULL,  -- an entry of a sitemap that was read
    indexable INTEGER NOT NULL,
    publish INTEGER NOT NULL  -- belongs in the sitemap that is written
);
INSERT INTO "reach" VALUES(1,0,NULL,NULL,1,0,1,1);
INSERT INTO "reach" VALUES(2,1,1,5,1,0,0,0);
INSERT INTO "reach" VALUES(3,1,1,1,1,0,0,0);
INSERT INTO "reach" VALUES(4,1,1,2,2,0,1,1);
INSERT INTO "reach" VALUES(5,1,1,3,1,0,0,0);
INSERT INTO "reach" VALUES(6,1,1,4,1,0,0,0);
INSERT INTO "reach" VALUES(7,NULL,NULL,NULL,0,1,1,1);
CREATE TABLE referrer (
    finding_id INTEGER NOT NULL,
    position INTEGER NOT NULL,  -- from 0, in the order of page and line
    source_id INTEGER NOT NULL,  -- a url, or minus the id of a side_file
    link_id INTEGER,
    line INTEGER,
    is_new INTEGER NOT NULL DEFAULT 1,  -- 0: the baseline has the finding on this page
    PRIMARY KEY (finding_id, position)
) WITHOUT ROWID;
INSERT INTO "referrer" VALUES(0,0,1,6,7,1);
INSERT INTO "referrer" VALUES(1,0,1,3,4,1);
INSERT INTO "referrer" VALUES(2,0,1,2,3,1);
INSERT INTO "referrer" VALUES(3,0,-1,7,1,1);
INSERT INTO "referrer" VALUES(4,0,1,1,2,1);
CREATE TABLE referrer_source (
    finding_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    file TEXT NOT NULL,  -- relative to meta `working_folder`, if it is inside that
    source_line INTEGER NOT NULL,
    source_column INTEGER NOT NULL,
    PRIMARY KEY (finding_id, position)
) WITHOUT ROWID;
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
INSERT INTO "side_file" VALUES(1,'http://old.test/map.xml','sitemap',1,NULL,200,'application/xml',NULL,NULL,NULL);
CREATE TABLE sitemap_alternate (url TEXT, code TEXT, target TEXT, PRIMARY KEY (url, code, target)) WITHOUT ROWID;
CREATE TABLE start (url_id INTEGER PRIMARY KEY, from_file INTEGER NOT NULL, expected TEXT);
INSERT INTO "start" VALUES(1,0,NULL);
CREATE TABLE url (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    skipped TEXT,
    queued TEXT  -- what to queue it with, should a shorter path bring it within a limit
);
INSERT INTO "url" VALUES(1,'http://old.test/',NULL,NULL);
INSERT INTO "url" VALUES(2,'http://away.test/','external',NULL);
INSERT INTO "url" VALUES(3,'http://old.test/moved',NULL,NULL);
INSERT INTO "url" VALUES(4,'http://old.test/page',NULL,NULL);
INSERT INTO "url" VALUES(5,'http://old.test/gone',NULL,NULL);
INSERT INTO "url" VALUES(6,'http://old.test/closed','robots',NULL);
INSERT INTO "url" VALUES(7,'http://old.test/island',NULL,NULL);
CREATE INDEX queue_by_site ON queue (site);
CREATE INDEX entry_list_by_file ON entry_list (side_id);
CREATE VIEW urls AS
SELECT u.url,
       CASE WHEN a.status = -1 OR a.status >= 400 THEN 'failed'
            WHEN a.status IS NOT NULL THEN 'fetched'
            WHEN u.skipped IS NOT NULL THEN 'skipped'
            ELSE 'pending' END AS fate,
       u.skipped AS reason, r.depth, p.url AS parent, r.times_linked
FROM url u
LEFT JOIN answer a ON a.url_id = u.id
LEFT JOIN reach r ON r.url_id = u.id
LEFT JOIN url p ON p.id = r.parent_id;
CREATE VIEW resources AS
SELECT u.url, a.status AS status_code, r.depth, a.content_type, t.url AS redirects_to, a.internal, a.error,
       a.seconds, a.tries, a.size, a.last_modified, r.times_linked
FROM answer a
JOIN url u ON u.id = a.url_id
LEFT JOIN reach r ON r.url_id = u.id
LEFT JOIN url t ON t.id = a.redirect_id;
CREATE VIEW pages AS
SELECT u.url, a.title, a.description, a.h1, a.canonical, r.indexable, r.publish AS in_sitemap, a.charset, a.fields,
       f.why_not_indexable, a.words, f.linking_pages, f.link_score
FROM answer a
JOIN url u ON u.id = a.url_id
LEFT JOIN reach r ON r.url_id = u.id
LEFT JOIN page_fact f ON f.url_id = u.id
WHERE a.is_html;
CREATE VIEW links AS
SELECT s.url AS source, t.url AS target, f.fragment, f.written, f.text, f.tag,
       json_extract(l.lines, '$[' || item.key || ']') AS line, f.flags & 4 != 0 AS nofollow
FROM link_list l
JOIN url s ON s.id = l.url_id
JOIN json_each(l.link_ids) item
JOIN link f ON f.id = item.value
LEFT JOIN url t ON t.id = f.target_id
WHERE NOT f.flags & 8;
CREATE VIEW findings AS
SELECT kind, url, message, internal, suggestion, found_on_count, is_new, in_grace FROM finding;
CREATE VIEW referrers AS
SELECT g.kind, g.url, coalesce(u.url, s.url) AS found_on, coalesce(f.text, '') AS text,
       coalesce(f.tag, 'sitemap') AS tag, r.line, f.written, r.is_new,
       p.file AS source_file, p.source_line, p.source_column
FROM referrer r
LEFT JOIN referrer_source p USING (finding_id, position)
JOIN finding g ON g.id = r.finding_id
LEFT JOIN url u ON u.id = r.source_id
LEFT JOIN side_file s ON s.id = -r.source_id
LEFT JOIN link f ON f.id = r.link_id;
COMMIT;
