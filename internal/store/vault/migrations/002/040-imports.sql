-- The record of each import. "files", "flags" and "counts" are JSON.
CREATE TABLE imports (
  num      INTEGER PRIMARY KEY,
  id       TEXT NOT NULL UNIQUE,
  via      TEXT NOT NULL,
  client   TEXT NOT NULL,
  within   TEXT NOT NULL, -- the id of the import whose export held this record, or empty
  started  INTEGER NOT NULL,
  updated  INTEGER NOT NULL,
  finished INTEGER NOT NULL,
  flags    TEXT NOT NULL,
  counts   TEXT NOT NULL,
  files    TEXT NOT NULL
) STRICT;
CREATE INDEX imports_by_start ON imports (started);

-- Which imports brought which items: bit i of "mask" is item number 32 * block + i.
-- Import 0 holds the items that no undo may remove. So does having no bit at all.
CREATE TABLE import_items (
  kind   TEXT NOT NULL,
  block  INTEGER NOT NULL,
  import INTEGER NOT NULL,
  mask   INTEGER NOT NULL,
  PRIMARY KEY (kind, block, import)
) STRICT, WITHOUT ROWID;

-- What imports changed, in order. "kind" is empty for a change to no one item.
CREATE TABLE import_changes (
  num    INTEGER PRIMARY KEY,
  import INTEGER NOT NULL,
  kind   TEXT NOT NULL,
  item   INTEGER NOT NULL,
  aspect TEXT NOT NULL,
  before TEXT NOT NULL,
  after  TEXT NOT NULL
) STRICT;
CREATE INDEX import_changes_by_item ON import_changes (kind, item, aspect);

-- Keyed hashes of what an undo removed. They keep it from automatic imports only.
-- With a mark set, the row instead holds that mark for the item's return.
CREATE TABLE undone (
  hash      BLOB PRIMARY KEY,
  pinned    INTEGER NOT NULL,
  sensitive INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX undone_marks ON undone (hash) WHERE pinned OR sensitive;
