-- What imports remember. Of kind "owner", "name" is one of the owner's names. Of kind
-- "folder", it is a folder on disk, and "value" the name that its notes are stored under.
CREATE TABLE remembered (
  kind  TEXT NOT NULL,
  name  TEXT NOT NULL,
  value TEXT NOT NULL,
  PRIMARY KEY (kind, name)
) STRICT, WITHOUT ROWID;

-- Where an imported document came from.
CREATE TABLE document_origins (
  document INTEGER PRIMARY KEY,
  file     TEXT NOT NULL,    -- its path on disk, or empty
  hash     TEXT NOT NULL,    -- SHA-256 of the text that was last read from it
  assumed  INTEGER NOT NULL, -- both were worked out from the document, and the file was never seen
  deleted  INTEGER NOT NULL  -- the file has left a followed folder
) STRICT;
CREATE INDEX document_origins_by_file ON document_origins (file);
CREATE INDEX document_origins_by_hash ON document_origins (hash);
CREATE INDEX document_origins_deleted ON document_origins (document) WHERE deleted;

-- The turns that were captured as they were said, and may come again in an export.
CREATE TABLE captured (
  message INTEGER PRIMARY KEY,
  time    INTEGER NOT NULL,
  size    INTEGER NOT NULL, -- bytes of its text, without the space around it
  twin    TEXT NOT NULL     -- the id that it came again with, or empty
) STRICT;
CREATE INDEX captured_by_time ON captured (time);

-- Format 1 knew them only by the random ids that it gave them.
INSERT INTO captured (message, time, size, twin)
  SELECT num, time, length(CAST(trim(content, char(9, 10, 13, 32)) AS BLOB)), '' FROM messages
  WHERE num IN (SELECT num FROM messages WHERE length(id) = 16 AND id NOT GLOB '*[^a-z2-7]*');

-- In an imported WhatsApp or Telegram chat, format 1 made everyone "user" or, given --me,
-- everyone else "assistant". So a name is the owner's if it is the only one that is just
-- "user" in a chat that has an "assistant". The reader of exports does the same in Go.
CREATE TEMP TABLE said AS
  SELECT m.num AS message, conversation, speaker, author, role FROM speakers s CROSS JOIN messages m
  WHERE source IN ('whatsapp', 'telegram') AND m.speaker = s.num
    AND m.id > source || '-' AND m.id < source || '.'
    AND length(m.id) = length(source) + iif(source = 'whatsapp', 19, 23)
    AND substr(m.id, length(source) + 2) NOT GLOB '*[^a-z2-7]*';

INSERT OR IGNORE INTO remembered (kind, name, value)
  SELECT 'owner', max(author) FILTER (WHERE NOT answered AND author != ''), '' FROM (
    SELECT conversation, author, max(role = 'assistant') AS answered FROM said GROUP BY conversation, author
  ) GROUP BY conversation HAVING max(answered) AND sum(NOT answered AND author != '') = 1;

CREATE TEMP TABLE corrected AS
  SELECT num AS old, source, author, agent,
    iif(lower(author) IN (SELECT lower(name) FROM remembered), 'user', 'other') AS role
  FROM speakers WHERE num IN (SELECT speaker FROM said);
INSERT OR IGNORE INTO speakers (source, role, author, agent, outside, messages)
  SELECT source, role, author, agent, 0, 0 FROM corrected;
UPDATE messages SET speaker = s.num
  FROM said JOIN corrected c ON c.old = said.speaker
    JOIN speakers s ON (s.source, s.role, s.author, s.agent) = (c.source, c.role, c.author, c.agent)
  WHERE messages.num = said.message AND s.num != c.old;
UPDATE speakers SET messages = 0 WHERE num IN (SELECT old FROM corrected);
UPDATE speakers SET messages = n FROM (
  SELECT speaker, count(*) AS n FROM messages WHERE EXISTS (SELECT 1 FROM corrected) GROUP BY speaker
) WHERE speaker = num;
DELETE FROM speakers WHERE messages = 0 AND num IN (SELECT old FROM corrected);
DROP TABLE said;
DROP TABLE corrected;
