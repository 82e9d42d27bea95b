-- From format 1 to 2. Once a format is released, a change goes into a file with the next number.

ALTER TABLE form RENAME TO link;
ALTER TABLE link_list RENAME forms TO link_ids;
ALTER TABLE entry_list RENAME forms TO link_ids;
ALTER TABLE reach RENAME form_id TO link_id;
ALTER TABLE referrer RENAME form_id TO link_id;
ALTER TABLE url RENAME ticket TO queued;
ALTER TABLE queue RENAME subject TO row_id;
ALTER TABLE chosen ADD wanted INTEGER NOT NULL DEFAULT 1;  -- 0: its item was dropped before the sitemap's pipeline
