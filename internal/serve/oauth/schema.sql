-- Format 1. Times are Unix seconds.

CREATE TABLE store (
  hash_key BLOB NOT NULL, -- keys the hashes below
  era      TEXT NOT NULL  -- hash of the auth secret last served with; '' before the first
) STRICT;

CREATE TABLE clients (
  id        TEXT PRIMARY KEY,
  name      TEXT NOT NULL,
  redirects TEXT NOT NULL, -- separated by spaces
  secret    TEXT NOT NULL, -- a hash; '' for a public client
  created   INTEGER NOT NULL,
  approved  INTEGER NOT NULL DEFAULT 0
) STRICT;

-- One approval by the owner, or one script's token.
CREATE TABLE grants (
  id        TEXT PRIMARY KEY,
  client    TEXT NOT NULL, -- '' for a script, as are the next three
  redirect  TEXT NOT NULL,
  challenge TEXT NOT NULL,
  audience  TEXT NOT NULL,
  name      TEXT NOT NULL,
  scope     INTEGER NOT NULL,
  era       TEXT NOT NULL,
  created   INTEGER NOT NULL,
  used      INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE tokens (
  hash     TEXT PRIMARY KEY,
  grant_id TEXT NOT NULL REFERENCES grants ON DELETE CASCADE,
  kind     TEXT NOT NULL,
  scope    INTEGER NOT NULL,
  expires  INTEGER NOT NULL,
  spent    INTEGER NOT NULL DEFAULT 0 -- when a code or refresh token was first exchanged
) STRICT;
CREATE INDEX tokens_by_grant ON tokens (grant_id, kind);

PRAGMA user_version = 1;
