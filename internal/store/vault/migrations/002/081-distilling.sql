-- The messages and documents that each value of a fact was taken from. A value with no row
-- stands alone, and so does one that has a row with an empty kind.
CREATE TABLE fact_sources (
  num   INTEGER PRIMARY KEY,
  fact  INTEGER NOT NULL,
  kind  TEXT NOT NULL,
  item  INTEGER NOT NULL,
  value TEXT NOT NULL
) STRICT;
CREATE INDEX fact_sources_by_fact ON fact_sources (fact);
CREATE INDEX fact_sources_by_item ON fact_sources (kind, item);

-- The owner's turns that an assistant has looked through for facts.
CREATE TABLE reviewed (
  message INTEGER PRIMARY KEY
) STRICT;
