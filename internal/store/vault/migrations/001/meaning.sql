-- One row: the embedder that the vectors come from. "space" grows whenever the
-- embedder changes, and vectors of an earlier space are ignored until replaced.
CREATE TABLE embedding (
  space    INTEGER NOT NULL,
  stamp    INTEGER NOT NULL, -- grows with each change to vector_codes
  messages INTEGER NOT NULL, -- that have vectors in this space
  items    INTEGER NOT NULL, -- of any kind that do
  waiting  INTEGER NOT NULL, -- items in unembedded
  model    TEXT NOT NULL,
  chance   REAL NOT NULL,
  spread   REAL NOT NULL,
  centre   BLOB NOT NULL,    -- these two are little-endian float32s, made from
  witness  BLOB NOT NULL     -- fixed texts and never from the vault's
) STRICT;
INSERT INTO embedding VALUES (0, 0, 0, 0, 0, '', 0, 0, x'', x'');

-- Items that await their vectors: bit i of "mask" is item number 32 * block + i.
CREATE TABLE unembedded (
  kind   TEXT NOT NULL,
  block  INTEGER NOT NULL,
  mask   INTEGER NOT NULL,
  newest INTEGER NOT NULL,
  PRIMARY KEY (kind, block)
) STRICT, WITHOUT ROWID;
CREATE INDEX unembedded_by_time ON unembedded (newest);

-- One row a passage. "key" is corpus << 48 | item number << 16 | passage number.
CREATE TABLE vectors (
  key    INTEGER PRIMARY KEY,
  space  INTEGER NOT NULL,
  start  INTEGER NOT NULL, -- the passage's bytes in the item's text
  stop   INTEGER NOT NULL,
  vector BLOB NOT NULL     -- less the centre: a float32 scale, then an int8 a dimension
) STRICT;

-- The signs of the vectors of 256 items. "key" is corpus << 48 | item number / 256.
CREATE TABLE vector_codes (
  key   INTEGER PRIMARY KEY,
  space INTEGER NOT NULL,
  stamp INTEGER NOT NULL,
  codes BLOB NOT NULL
) STRICT;
CREATE INDEX vector_codes_by_stamp ON vector_codes (stamp);

-- At most one row: the process that is doing background work.
CREATE TABLE lease (
  holder     TEXT NOT NULL,
  foreground INTEGER NOT NULL,
  expires    INTEGER NOT NULL
) STRICT;

-- Background jobs whose latest run failed.
CREATE TABLE job_failures (
  job    TEXT PRIMARY KEY,
  time   INTEGER NOT NULL,
  reason TEXT NOT NULL
) STRICT, WITHOUT ROWID;
