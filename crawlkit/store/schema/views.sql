-- The stable interface (docs/sql.md), made anew after every migration.

DROP VIEW IF EXISTS urls;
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

DROP VIEW IF EXISTS resources;
CREATE VIEW resources AS
SELECT u.url, a.status AS status_code, r.depth, a.content_type, t.url AS redirects_to, a.internal, a.error,
       a.seconds, a.tries, a.size, a.last_modified, r.times_linked
FROM answer a
JOIN url u ON u.id = a.url_id
LEFT JOIN reach r ON r.url_id = u.id
LEFT JOIN url t ON t.id = a.redirect_id;

DROP VIEW IF EXISTS pages;
CREATE VIEW pages AS
SELECT u.url, a.title, a.description, a.h1, a.canonical, r.indexable, r.publish AS in_sitemap, a.charset, a.fields,
       f.why_not_indexable, a.words, f.linking_pages, f.link_score
FROM answer a
JOIN url u ON u.id = a.url_id
LEFT JOIN reach r ON r.url_id = u.id
LEFT JOIN page_fact f ON f.url_id = u.id
WHERE a.is_html;

DROP VIEW IF EXISTS links;
CREATE VIEW links AS
SELECT s.url AS source, t.url AS target, f.fragment, f.written, f.text, f.tag,
       json_extract(l.lines, '$[' || item.key || ']') AS line, f.flags & 4 != 0 AS nofollow
FROM link_list l
JOIN url s ON s.id = l.url_id
JOIN json_each(l.link_ids) item
JOIN link f ON f.id = item.value
LEFT JOIN url t ON t.id = f.target_id
WHERE NOT f.flags & 8;

DROP VIEW IF EXISTS findings;
CREATE VIEW findings AS
SELECT kind, url, message, internal, suggestion, found_on_count, is_new, in_grace FROM finding;

DROP VIEW IF EXISTS referrers;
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
