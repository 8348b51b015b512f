-- What each document is called, is tagged with and links to, worked out from its
-- path and text. A link is resolved when it is read, so the order in which notes
-- arrive does not matter.
CREATE TABLE note_keys (
  document INTEGER NOT NULL,
  role     TEXT NOT NULL, -- name, alias, tag or link
  key      TEXT NOT NULL, -- in folded case; of a link or an alias, its last segment
  target   TEXT NOT NULL, -- the whole of a link or an alias, in folded case; otherwise empty
  PRIMARY KEY (document, role, key, target)
) STRICT, WITHOUT ROWID;
CREATE INDEX note_keys_by_key ON note_keys (role, key);
