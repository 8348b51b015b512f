-- The summaries that an entity had before, or that came with one merged into it.
CREATE TABLE entity_history (
  num     INTEGER PRIMARY KEY,
  entity  INTEGER NOT NULL,
  until   INTEGER NOT NULL,
  name    TEXT NOT NULL,
  summary TEXT NOT NULL
) STRICT;
CREATE INDEX entity_history_by_entity ON entity_history (entity);

-- The deadline that a repeating task had before it was last closed, or empty.
ALTER TABLE tasks ADD COLUMN previous TEXT NOT NULL DEFAULT '';
