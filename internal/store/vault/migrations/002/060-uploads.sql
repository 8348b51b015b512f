-- Whether an upload has been examined for words. Those of format 1 are examined in the background.
ALTER TABLE attachments ADD COLUMN examined INTEGER NOT NULL DEFAULT 0;
CREATE INDEX attachments_unexamined ON attachments (num) WHERE NOT examined;
