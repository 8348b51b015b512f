-- The table "health" holds the daily figures that are shown. These tables hold what
-- each import and each client said, from which those figures are made.

-- The samples of Health Auto Export. A sample of format 1 has no client, no import
-- and an arrival of 0.
ALTER TABLE health_samples RENAME TO old_health_samples;
CREATE TABLE health_samples (
  start      INTEGER NOT NULL,
  metric     TEXT NOT NULL,
  source     TEXT NOT NULL,
  total      INTEGER NOT NULL,
  client     TEXT NOT NULL,
  import     TEXT NOT NULL,
  finish     INTEGER NOT NULL,
  utc_offset INTEGER NOT NULL, -- in seconds
  value      REAL NOT NULL,
  arrival    INTEGER NOT NULL,
  deleted    INTEGER NOT NULL,
  PRIMARY KEY (start, metric, source, total, client, import)
) STRICT, WITHOUT ROWID;
INSERT INTO health_samples
  SELECT start, metric, source, total, '', '', finish, utc_offset, value, 0, false FROM old_health_samples;
DROP TABLE old_health_samples;

-- Files of a whole history, such as Apple Health's. "devices" and "unread" are JSON lists.
CREATE TABLE health_exports (
  arrival      INTEGER NOT NULL PRIMARY KEY,
  import       TEXT NOT NULL,
  format       TEXT NOT NULL,
  made         INTEGER,
  first        TEXT NOT NULL,
  last         TEXT NOT NULL,
  partial_from TEXT NOT NULL,
  devices      TEXT NOT NULL,
  unread       TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- Their daily figures. Export 0 keeps a figure of unknown origin that an import has covered.
CREATE TABLE health_figures (
  day       TEXT NOT NULL,
  metric    TEXT NOT NULL,
  export    INTEGER NOT NULL,
  value     REAL NOT NULL,
  by_source TEXT NOT NULL, -- a JSON object
  PRIMARY KEY (day, metric, export)
) STRICT, WITHOUT ROWID;

-- Which imports of a whole vault, V1's or an export, brought which of the daily figures.
CREATE TABLE health_merges (
  day    TEXT NOT NULL,
  metric TEXT NOT NULL,
  import TEXT NOT NULL,
  PRIMARY KEY (day, metric, import)
) STRICT, WITHOUT ROWID;
