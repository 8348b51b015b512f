
-- A backup is recorded before it is made, so that a forget during the copy warns
-- of it too, and so that the copy knows of itself.
CREATE TABLE backups (
  num   INTEGER PRIMARY KEY,
  time  INTEGER NOT NULL,
  daily INTEGER NOT NULL,
  bytes INTEGER, -- NULL until it is verified
  path  TEXT NOT NULL
) STRICT;

-- One row. It tells this vault's daily backups from another's in the same folder.
CREATE TABLE backup_series (
  id TEXT NOT NULL
) STRICT;
INSERT INTO backup_series VALUES (lower(hex(randomblob(4))));

-- The keys of tombstones that were imported from other vaults.
CREATE TABLE tombstone_keys (
  key BLOB PRIMARY KEY
) STRICT, WITHOUT ROWID;
