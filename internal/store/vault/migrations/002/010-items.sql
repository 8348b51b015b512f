-- Every kind of item has both marks. "sensitive" holds two bits: 1 is the item's
-- own mark, and 2 one that it has from other items, such as its conversation.
ALTER TABLE tasks ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN sensitive INTEGER NOT NULL DEFAULT 0;
ALTER TABLE mind_files ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE mind_files ADD COLUMN sensitive INTEGER NOT NULL DEFAULT 0;
ALTER TABLE attachments ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE attachments ADD COLUMN sensitive INTEGER NOT NULL DEFAULT 0;

-- An attachment shares its message's mark, and a mind file that of the document it mirrors.
UPDATE attachments SET sensitive = 1 WHERE message IN (SELECT num FROM messages WHERE sensitive);
-- A document that came with a message takes that message's mark.
UPDATE documents SET sensitive = 2 WHERE NOT sensitive AND num IN (
  SELECT d.num FROM messages m CROSS JOIN speakers s ON s.num = m.speaker CROSS JOIN documents d WHERE m.sensitive
  AND d.path > s.source || '/attachments/' || m.id || '/' AND d.path < s.source || '/attachments/' || m.id || '0');
UPDATE mind_files SET sensitive = iif(snapshot_of = '', 1, 2) WHERE iif(snapshot_of = '', name, snapshot_of) IN (
  SELECT CASE path
    WHEN 'states/dreams' THEN 'dreams.md'
    WHEN 'internal/reflection_log' THEN 'reflections.md'
    WHEN 'internal/topology_notes' THEN 'topology-notes.md'
    WHEN 'phenomena/synchronicities' THEN 'synchronicities.md'
  END FROM documents WHERE sensitive);

CREATE INDEX messages_sensitive ON messages (num) WHERE sensitive;
CREATE INDEX documents_sensitive ON documents (num) WHERE sensitive;

-- "outside" is set where a stranger may have written the speaker's messages.
ALTER TABLE speakers ADD COLUMN outside INTEGER NOT NULL DEFAULT 0;
UPDATE speakers SET outside = 1 WHERE source = 'muse';

-- The messages that were dated in the future when they arrived. None ever counts as recent.
CREATE TABLE postdated (
  message INTEGER PRIMARY KEY
) STRICT;
INSERT INTO postdated (message) SELECT num FROM messages WHERE time > (unixepoch() + 3600) * 1000;

-- A page shows one revision, under the title that it had then.
ALTER TABLE publications ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE publications ADD COLUMN title TEXT NOT NULL DEFAULT '';
UPDATE publications SET revision = d.revision, title = d.title FROM documents d WHERE d.num = document;

-- The client that made a link, or empty for a program of the owner's.
ALTER TABLE share_links ADD COLUMN client TEXT NOT NULL DEFAULT '';
