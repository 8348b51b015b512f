-- The mindscape. A run replaces all of it but map_dissolved, in one transaction.

-- One row. "map" is JSON: the run, and its realms, themes and territories with
-- their names. No other table here holds a word of any message.
CREATE TABLE map (
  withdrawals INTEGER NOT NULL, -- grows when a message is forgotten or marked sensitive
  stamp       TEXT NOT NULL,    -- random, and new whenever "map" changes
  map         BLOB              -- NULL before the first run
) STRICT;
INSERT INTO map VALUES (0, '', NULL);

-- A territory's messages, oldest first: for each, its number and its local day
-- since 1970, as little-endian 32-bit integers. Territory 0 holds those that fit none.
CREATE TABLE map_members (
  territory INTEGER PRIMARY KEY,
  members   BLOB NOT NULL
) STRICT;

-- JSON figures. "series" is movement/LEVEL/WINDOW TYPE or rhythm/GRANULARITY, with
-- a row for the local days from "start" up to "stop"; or graph/SCALE, with one row.
CREATE TABLE map_figures (
  series  TEXT NOT NULL,
  start   INTEGER NOT NULL,
  stop    INTEGER NOT NULL,
  figures BLOB NOT NULL,
  UNIQUE (series, start)
) STRICT;

-- Clusters that a run did not find again, with their successors as JSON.
CREATE TABLE map_dissolved (
  level      TEXT NOT NULL,
  id         INTEGER NOT NULL,
  successors BLOB NOT NULL,
  PRIMARY KEY (level, id)
) STRICT, WITHOUT ROWID;
