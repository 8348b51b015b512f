-- The messages whose role nobody vouches for, such as those that an add-only token sent in.
CREATE TABLE unconfirmed (
  message INTEGER PRIMARY KEY
) STRICT;

-- The standing instructions and preferences found in the owner's turns.
CREATE TABLE wishes (
  message  INTEGER NOT NULL,
  key      TEXT NOT NULL, -- the same for a wish that is repeated
  strength INTEGER NOT NULL,
  time     INTEGER NOT NULL,
  text     TEXT NOT NULL,
  UNIQUE (message, key)
) STRICT;
CREATE INDEX wishes_by_key ON wishes (key, time);
CREATE INDEX wishes_by_rank ON wishes (strength, time);
