-- Takes a store from format 1 to format 2.

-- A hash of the password that a client was approved under; '' for a script, or until the next start.
ALTER TABLE grants ADD COLUMN password TEXT NOT NULL DEFAULT '';
-- A hash of the prefix that all of the grant's refresh tokens share; '' before the first refresh.
ALTER TABLE grants ADD COLUMN family TEXT NOT NULL DEFAULT '';
-- What the owner lets it see, as JSON. A grant from format 1 has no limits.
ALTER TABLE grants ADD COLUMN limits TEXT NOT NULL DEFAULT '{}';

-- Revoked grants that the rest of the program has yet to hear of.
CREATE TABLE revoked (id TEXT PRIMARY KEY) STRICT;

PRAGMA user_version = 2;
