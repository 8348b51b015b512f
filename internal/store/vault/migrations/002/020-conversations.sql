-- A conversation is an item. It is sensitive by bit 2 while all its messages are.
ALTER TABLE conversations ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE conversations ADD COLUMN sensitive INTEGER NOT NULL DEFAULT 0;
-- These four follow from its messages. "speaker" gives its source, and is one
-- from outside if it has any.
ALTER TABLE conversations ADD COLUMN speaker INTEGER NOT NULL DEFAULT 0;
ALTER TABLE conversations ADD COLUMN messages INTEGER NOT NULL DEFAULT 0;
ALTER TABLE conversations ADD COLUMN first INTEGER;
ALTER TABLE conversations ADD COLUMN last INTEGER;
ALTER TABLE conversations ADD COLUMN project TEXT NOT NULL DEFAULT '';
-- The title that its source gave. One that is made from a message's words, or
-- that came on a sensitive message, is in that message's row and goes with it.
ALTER TABLE conversations ADD COLUMN title TEXT NOT NULL DEFAULT '';

-- A title that is made from a message has its words on one line, so spaces are not compared.
UPDATE conversations SET title = given.title FROM (
  SELECT conversation, title, min(position) FROM messages WHERE title != '' AND NOT sensitive AND instr(
    replace(replace(replace(replace(content, ' ', ''), char(9), ''), char(10), ''), char(13), ''),
    replace(replace(replace(replace(rtrim(title, '.… '), ' ', ''), char(9), ''), char(10), ''), char(13), '')
  ) != 1 GROUP BY conversation
) AS given WHERE given.conversation = num;
UPDATE messages SET title = '' WHERE title != '' AND title = (SELECT title FROM conversations WHERE num = conversation);

CREATE INDEX conversations_by_time ON conversations (last);
CREATE INDEX conversations_pinned ON conversations (last) WHERE pinned;
CREATE INDEX conversations_sensitive ON conversations (num) WHERE sensitive;
