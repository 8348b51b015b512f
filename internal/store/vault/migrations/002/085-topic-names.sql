-- The names that the owner gave to topics of the mindscape. A name is tied to
-- some of its topic's messages, with one row for each, and goes with the last of them.
CREATE TABLE topic_names (
  message INTEGER NOT NULL,
  level   TEXT NOT NULL, -- realm, theme or territory
  name    TEXT NOT NULL,
  named   INTEGER NOT NULL, -- when; with level and name, it tells one naming from another
  PRIMARY KEY (message, level)
) STRICT, WITHOUT ROWID;
