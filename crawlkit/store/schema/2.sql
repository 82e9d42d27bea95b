-- From format 1 to 2. Once a format is released, a change goes into a file with the next number.

ALTER TABLE form RENAME TO link;
ALTER TABLE link_list RENAME forms TO link_ids;
ALTER TABLE entry_list RENAME forms TO link_ids;
ALTER TABLE reach RENAME form_id TO link_id;
ALTER TABLE referrer RENAME form_id TO link_id;
ALTER TABLE url RENAME ticket TO queued;
ALTER TABLE queue RENAME subject TO row_id;
ALTER TABLE finding ADD in_grace INTEGER NOT NULL DEFAULT 0;  -- it has failed in fewer runs than external_grace
