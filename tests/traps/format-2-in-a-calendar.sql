-- A crawl that format 2 stored in the middle of a calendar. Never edit this.
PRAGMA application_id = 1667983732;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE anchor_list (url_id INTEGER PRIMARY KEY, names TEXT NOT NULL);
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
INSERT INTO "answer" VALUES(1,200,'text/html',1,NULL,NULL,0.0214,1,1,189,NULL,NULL,NULL,1,'utf-8',0,NULL,'ukpigmgdf upto alpntfi',NULL,NULL,0,0,NULL,NULL,NULL,14,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,189,NULL,0,0,1,1028830822,0,'JR4JupoEmEAAAAAAAAAAAAMAAACaf8RC8ZmsNpoEmEA=');
INSERT INTO "answer" VALUES(2,200,'text/html',1,NULL,NULL,0.0295,1,1,71,NULL,NULL,NULL,1,'utf-8',0,NULL,'Page',NULL,NULL,0,0,NULL,NULL,NULL,3,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,71,NULL,0,0,1,NULL,0,'2XOkyOMy/1EAAAAAAAAAAAMAAADjMv9R8ZmsNgWn+D8=');
INSERT INTO "answer" VALUES(3,200,'text/html',1,NULL,NULL,0.0093,1,1,53,NULL,NULL,NULL,1,'utf-8',0,NULL,'Page',NULL,NULL,0,0,NULL,NULL,NULL,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,53,NULL,0,0,1,2467001628,0,'1MyriOMy/1EAAAAAAAAAAAIAAADjMv9R8ZmsNg==');
INSERT INTO "answer" VALUES(4,200,'text/html',1,NULL,NULL,0.0269,1,1,71,NULL,NULL,NULL,1,'utf-8',0,NULL,'Page',NULL,NULL,0,0,NULL,NULL,NULL,3,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,71,NULL,0,0,1,NULL,0,'2XOkyOMy/1EAAAAAAAAAAAMAAADjMv9R8ZmsNgWn+D8=');
INSERT INTO "answer" VALUES(5,200,'text/html',1,NULL,NULL,0.0219,1,1,351,NULL,NULL,NULL,1,'utf-8',0,NULL,'Page',NULL,NULL,0,0,NULL,NULL,NULL,12,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,351,NULL,0,0,1,NULL,0,'1MyriOMy/1EAAAAAAAAAAAIAAADjMv9R8ZmsNg==');
INSERT INTO "answer" VALUES(6,200,'text/html',1,NULL,NULL,0.0075,1,1,71,NULL,NULL,NULL,1,'utf-8',0,NULL,'Page',NULL,NULL,0,0,NULL,NULL,NULL,3,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,71,NULL,0,0,1,NULL,0,'2XOkyOMy/1EAAAAAAAAAAAMAAADjMv9R8ZmsNgWn+D8=');
INSERT INTO "answer" VALUES(7,200,'text/html',1,NULL,NULL,0.0083,1,1,25,NULL,NULL,NULL,1,'utf-8',0,NULL,'Page',NULL,NULL,0,0,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,25,NULL,0,0,1,NULL,0,'4zL/UeMy/1EAAAAAAAAAAAEAAADjMv9R');
INSERT INTO "answer" VALUES(8,200,'text/html',1,NULL,NULL,0.0268,1,1,25,NULL,NULL,NULL,1,'utf-8',0,NULL,'Page',NULL,NULL,0,0,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,25,NULL,0,0,1,NULL,0,'4zL/UeMy/1EAAAAAAAAAAAEAAADjMv9R');
INSERT INTO "answer" VALUES(9,200,'text/html',1,NULL,NULL,0.0073,1,1,25,NULL,NULL,NULL,1,'utf-8',0,NULL,'Page',NULL,NULL,0,0,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,25,NULL,0,0,1,NULL,0,'4zL/UeMy/1EAAAAAAAAAAAEAAADjMv9R');
INSERT INTO "answer" VALUES(10,200,'text/html',1,NULL,NULL,0.0088,1,1,25,NULL,NULL,NULL,1,'utf-8',0,NULL,'Page',NULL,NULL,0,0,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,25,NULL,0,0,1,NULL,0,'4zL/UeMy/1EAAAAAAAAAAAEAAADjMv9R');
CREATE TABLE chosen (url_id INTEGER PRIMARY KEY, wanted INTEGER NOT NULL DEFAULT 1);
INSERT INTO "chosen" VALUES(1,1);
INSERT INTO "chosen" VALUES(2,1);
INSERT INTO "chosen" VALUES(3,1);
INSERT INTO "chosen" VALUES(4,1);
INSERT INTO "chosen" VALUES(5,1);
INSERT INTO "chosen" VALUES(6,1);
INSERT INTO "chosen" VALUES(7,1);
INSERT INTO "chosen" VALUES(8,1);
INSERT INTO "chosen" VALUES(9,1);
INSERT INTO "chosen" VALUES(10,1);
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
INSERT INTO "link" VALUES(1,2,'','/cal/2026/1','link','a',1,'');
INSERT INTO "link" VALUES(2,3,'','/list/','link','a',1,'');
INSERT INTO "link" VALUES(3,4,'','/cal/2026/2','link','a',1,'');
INSERT INTO "link" VALUES(4,5,'','/list/all','link','a',1,'');
INSERT INTO "link" VALUES(5,6,'','/cal/2026/3','link','a',1,'');
INSERT INTO "link" VALUES(6,19,'','/cal/2026/4','link','a',1,'');
INSERT INTO "link" VALUES(7,7,'','/blank/0','link','a',1,'');
INSERT INTO "link" VALUES(8,8,'','/blank/1','link','a',1,'');
INSERT INTO "link" VALUES(9,9,'','/blank/2','link','a',1,'');
INSERT INTO "link" VALUES(10,10,'','/blank/3','link','a',1,'');
INSERT INTO "link" VALUES(11,11,'','/blank/4','link','a',1,'');
INSERT INTO "link" VALUES(12,12,'','/blank/5','link','a',1,'');
INSERT INTO "link" VALUES(13,13,'','/blank/6','link','a',1,'');
INSERT INTO "link" VALUES(14,14,'','/blank/7','link','a',1,'');
INSERT INTO "link" VALUES(15,15,'','/blank/8','link','a',1,'');
INSERT INTO "link" VALUES(16,16,'','/blank/9','link','a',1,'');
INSERT INTO "link" VALUES(17,17,'','/blank/10','link','a',1,'');
INSERT INTO "link" VALUES(18,18,'','/blank/11','link','a',1,'');
CREATE TABLE link_list (url_id INTEGER PRIMARY KEY, link_ids TEXT NOT NULL, lines TEXT NOT NULL);
INSERT INTO "link_list" VALUES(1,'[1,2]','[1,1]');
INSERT INTO "link_list" VALUES(2,'[3]','[1]');
INSERT INTO "link_list" VALUES(3,'[4]','[1]');
INSERT INTO "link_list" VALUES(4,'[5]','[1]');
INSERT INTO "link_list" VALUES(5,'[7,8,9,10,11,12,13,14,15,16,17,18]','[1,1,1,1,1,1,1,1,1,1,1,1]');
INSERT INTO "link_list" VALUES(6,'[6]','[1]');
INSERT INTO "link_list" VALUES(7,'[]','[]');
INSERT INTO "link_list" VALUES(8,'[]','[]');
INSERT INTO "link_list" VALUES(9,'[]','[]');
INSERT INTO "link_list" VALUES(10,'[]','[]');
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "meta" VALUES('base_url','"http://old.test/"');
INSERT INTO "meta" VALUES('blind_start','false');
INSERT INTO "meta" VALUES('checked','["bad_url","broken","missing_anchor","mixed_content","orphan","redirect","sitemap_error","too_large","trap","unverified","wrong_redirect"]');
INSERT INTO "meta" VALUES('custom_checks','[]');
INSERT INTO "meta" VALUES('domains','[]');
INSERT INTO "meta" VALUES('exit_code','0');
INSERT INTO "meta" VALUES('failure','null');
INSERT INTO "meta" VALUES('finish_reason','"max_pages"');
INSERT INTO "meta" VALUES('finished_at','"2026-12-30T00:06:51+00:00"');
INSERT INTO "meta" VALUES('ignored_counts','{}');
INSERT INTO "meta" VALUES('options','{"url":["http://old.test/"],"urls_file":null,"urls_columns":[],"follow":true,"folder":null,"sources":[],"files":[],"out":"/home/user/out","profile":null,"resume":false,"incremental":false,"fail_on":[],"baseline":null,"ignore":[],"ignore_file":[],"accept":[],"quiet":true,"max_depth":-1,"max_pages":10,"max_seconds":0.0,"max_variants":0,"detect_traps":true,"subdomains":false,"domain_regex":null,"stay_under":false,"check_external":false,"filters":[],"ignore_query":false,"drop_params":[],"nofollow":false,"tags":["all"],"base_tag":"base:href","base_choice":"first","base_headers":[],"sitemap_sources":[],"sitemap_depth":-1,"sitemap_delay":0.0,"extract":{},"render":false,"browser":null,"concurrency":1,"delay":0.0,"delay_scope":"host","retries":2,"retry_delay":1.0,"outage_wait":120.0,"max_redirects":10,"timeout":30.0,"max_bytes":52428800,"user_agent":"crawlkit/1.1.0","robots":true,"robots_agent":"crawlkit","login_url":null,"allow_actions":[],"verify_tls":true,"ca_file":null,"ca_dir":null,"client_cert":null,"client_key":null,"http2":true,"proxy":null,"resolve":[],"bind":null,"private_hosts":null,"check_external_anchors":false,"external_cache":null,"external_cache_age":7.0,"external_grace":0,"redis_url":null,"crawl_id":null,"workers":1,"sitemap":true,"sitemap_name":"sitemap","sitemap_index_name":null,"sitemap_numbered":false,"sitemap_url":null,"sitemap_max_urls":50000,"sitemap_max_mb":50.0,"sitemap_tags":[],"sitemap_gzip":false,"sitemap_force":false,"graph":true,"report":true,"logs":[],"log_formats":["csv"],"log_dir":null,"log_rewrite":false,"log_keep":100,"csv_separator":",","checks":[],"skip_checks":[],"check_limits":{},"check_anchors":true,"check_html":false,"check_soft_404":false,"check_seo":false,"link_handlers":[],"link_extractors":[],"link_transformers":[],"link_filters":[],"_given":["concurrency","max_pages","out","quiet","url"],"_withheld":[],"_notices":[],"_spellings":{}}');
INSERT INTO "meta" VALUES('outputs','["checks","graph","sitemap","summary"]');
INSERT INTO "meta" VALUES('sitemap_left_out','{}');
INSERT INTO "meta" VALUES('started_at','"2026-12-30T00:06:50+00:00"');
INSERT INTO "meta" VALUES('state','"finished"');
INSERT INTO "meta" VALUES('version','"1.1.0"');
CREATE TABLE notice (message TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE page_fact (
    url_id INTEGER PRIMARY KEY,
    why_not_indexable TEXT,
    linking_pages INTEGER NOT NULL,
    link_score INTEGER NOT NULL
);
INSERT INTO "page_fact" VALUES(1,NULL,0,56);
INSERT INTO "page_fact" VALUES(2,NULL,1,71);
INSERT INTO "page_fact" VALUES(3,NULL,1,71);
INSERT INTO "page_fact" VALUES(4,NULL,1,89);
INSERT INTO "page_fact" VALUES(5,NULL,1,89);
INSERT INTO "page_fact" VALUES(6,NULL,1,100);
INSERT INTO "page_fact" VALUES(7,NULL,1,72);
INSERT INTO "page_fact" VALUES(8,NULL,1,72);
INSERT INTO "page_fact" VALUES(9,NULL,1,72);
INSERT INTO "page_fact" VALUES(10,NULL,1,72);
CREATE TABLE page_yield (url_id INTEGER NOT NULL, verdict INTEGER NOT NULL, text INTEGER, trail TEXT);
INSERT INTO "page_yield" VALUES(1,7,3121159717,NULL);
INSERT INTO "page_yield" VALUES(2,7,3366220761,NULL);
INSERT INTO "page_yield" VALUES(3,1,2292960468,NULL);
INSERT INTO "page_yield" VALUES(4,2,3366220761,NULL);
INSERT INTO "page_yield" VALUES(5,1,2292960468,'[2,2,1,2292960468,0,[]]');
INSERT INTO "page_yield" VALUES(6,2,3366220761,'[3,2,1,3366220761,0,[]]');
INSERT INTO "page_yield" VALUES(7,6,1375679203,'[3,3,1,2292960468,0,[2636742933,2492848605]]');
INSERT INTO "page_yield" VALUES(8,2,1375679203,'[3,3,1,2292960468,0,[2636742933,2492848605]]');
INSERT INTO "page_yield" VALUES(9,1,1375679203,'[3,3,1,2292960468,0,[2636742933,2492848605]]');
INSERT INTO "page_yield" VALUES(10,1,1375679203,'[3,3,1,2292960468,0,[2636742933,2492848605]]');
CREATE TABLE queue (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    url TEXT NOT NULL,
    row_id INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    details TEXT
);
INSERT INTO "queue" VALUES(11,'old.test doubtful','http://old.test/blank/4',11,3,'{"referrer":"http://old.test/list/all","trail":[3,3,1,2292960468,0,[2636742933,2492848605]],"doubtful":true}');
INSERT INTO "queue" VALUES(12,'old.test doubtful','http://old.test/blank/5',12,3,'{"referrer":"http://old.test/list/all","trail":[3,3,1,2292960468,0,[2636742933,2492848605]],"doubtful":true}');
INSERT INTO "queue" VALUES(13,'old.test doubtful','http://old.test/cal/2026/4',19,4,'{"referrer":"http://old.test/cal/2026/3","trail":[4,3,1,3366220761,0,[3887461502,4094298495]],"doubtful":true}');
INSERT INTO "queue" VALUES(14,'old.test doubtful','http://old.test/blank/6',13,3,'{"referrer":"http://old.test/list/all","trail":[3,3,1,2292960468,0,[2636742933,2492848605]],"doubtful":true}');
INSERT INTO "queue" VALUES(15,'old.test doubtful','http://old.test/blank/7',14,3,'{"referrer":"http://old.test/list/all","trail":[3,3,1,2292960468,0,[2636742933,2492848605]],"doubtful":true}');
INSERT INTO "queue" VALUES(16,'old.test doubtful','http://old.test/blank/8',15,3,'{"referrer":"http://old.test/list/all","trail":[3,3,1,2292960468,0,[2636742933,2492848605]],"doubtful":true}');
INSERT INTO "queue" VALUES(17,'old.test doubtful','http://old.test/blank/9',16,3,'{"referrer":"http://old.test/list/all","trail":[3,3,1,2292960468,0,[2636742933,2492848605]],"doubtful":true}');
INSERT INTO "queue" VALUES(18,'old.test doubtful','http://old.test/blank/10',17,3,'{"referrer":"http://old.test/list/all","trail":[3,3,1,2292960468,0,[2636742933,2492848605]],"doubtful":true}');
INSERT INTO "queue" VALUES(19,'old.test doubtful','http://old.test/blank/11',18,3,'{"referrer":"http://old.test/list/all","trail":[3,3,1,2292960468,0,[2636742933,2492848605]],"doubtful":true}');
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
INSERT INTO "reach" VALUES(1,0,NULL,NULL,0,0,1,1);
INSERT INTO "reach" VALUES(2,1,1,1,1,0,1,1);
INSERT INTO "reach" VALUES(3,1,1,2,1,0,1,1);
INSERT INTO "reach" VALUES(4,2,2,3,1,0,1,1);
INSERT INTO "reach" VALUES(5,2,3,4,1,0,1,1);
INSERT INTO "reach" VALUES(6,3,4,5,1,0,1,1);
INSERT INTO "reach" VALUES(7,3,5,7,1,0,1,1);
INSERT INTO "reach" VALUES(8,3,5,8,1,0,1,1);
INSERT INTO "reach" VALUES(9,3,5,9,1,0,1,1);
INSERT INTO "reach" VALUES(10,3,5,10,1,0,1,1);
INSERT INTO "reach" VALUES(11,3,5,11,1,0,0,0);
INSERT INTO "reach" VALUES(12,3,5,12,1,0,0,0);
INSERT INTO "reach" VALUES(13,3,5,13,1,0,0,0);
INSERT INTO "reach" VALUES(14,3,5,14,1,0,0,0);
INSERT INTO "reach" VALUES(15,3,5,15,1,0,0,0);
INSERT INTO "reach" VALUES(16,3,5,16,1,0,0,0);
INSERT INTO "reach" VALUES(17,3,5,17,1,0,0,0);
INSERT INTO "reach" VALUES(18,3,5,18,1,0,0,0);
INSERT INTO "reach" VALUES(19,4,6,6,1,0,0,0);
CREATE TABLE referrer (
    finding_id INTEGER NOT NULL,
    position INTEGER NOT NULL,  -- from 0, in the order of page and line
    source_id INTEGER NOT NULL,  -- a url, or minus the id of a side_file
    link_id INTEGER,
    line INTEGER,
    is_new INTEGER NOT NULL DEFAULT 1,  -- 0: the baseline has the finding on this page
    PRIMARY KEY (finding_id, position)
) WITHOUT ROWID;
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
INSERT INTO "url" VALUES(2,'http://old.test/cal/2026/1',NULL,NULL);
INSERT INTO "url" VALUES(3,'http://old.test/list/',NULL,NULL);
INSERT INTO "url" VALUES(4,'http://old.test/cal/2026/2',NULL,NULL);
INSERT INTO "url" VALUES(5,'http://old.test/list/all',NULL,NULL);
INSERT INTO "url" VALUES(6,'http://old.test/cal/2026/3',NULL,NULL);
INSERT INTO "url" VALUES(7,'http://old.test/blank/0',NULL,NULL);
INSERT INTO "url" VALUES(8,'http://old.test/blank/1',NULL,NULL);
INSERT INTO "url" VALUES(9,'http://old.test/blank/2',NULL,NULL);
INSERT INTO "url" VALUES(10,'http://old.test/blank/3',NULL,NULL);
INSERT INTO "url" VALUES(11,'http://old.test/blank/4',NULL,NULL);
INSERT INTO "url" VALUES(12,'http://old.test/blank/5',NULL,NULL);
INSERT INTO "url" VALUES(13,'http://old.test/blank/6',NULL,NULL);
INSERT INTO "url" VALUES(14,'http://old.test/blank/7',NULL,NULL);
INSERT INTO "url" VALUES(15,'http://old.test/blank/8',NULL,NULL);
INSERT INTO "url" VALUES(16,'http://old.test/blank/9',NULL,NULL);
INSERT INTO "url" VALUES(17,'http://old.test/blank/10',NULL,NULL);
INSERT INTO "url" VALUES(18,'http://old.test/blank/11',NULL,NULL);
INSERT INTO "url" VALUES(19,'http://old.test/cal/2026/4',NULL,NULL);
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
