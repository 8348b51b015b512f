-- The samples behind the daily figures of Health Auto Export, whose posts may
-- cover part of a day and may overlap. "utc_offset" is in seconds.
CREATE TABLE health_samples (
  start      INTEGER NOT NULL,
  metric     TEXT NOT NULL,
  finish     INTEGER NOT NULL,
  utc_offset INTEGER NOT NULL,
  value      REAL NOT NULL,
  source     TEXT NOT NULL,
  total      INTEGER NOT NULL,
  PRIMARY KEY (start, metric)
) STRICT, WITHOUT ROWID;
