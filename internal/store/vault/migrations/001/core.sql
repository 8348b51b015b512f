-- Times are Unix milliseconds. "num" is a row's number, private to the vault;
-- "id", "path" and "name" are what callers know it by. Large values come last
-- in each table, so that reading the other columns does not page through them.

-- One row. Every release keeps "format" here, so that any can read it.
CREATE TABLE vault (
  format        INTEGER NOT NULL,
  -- While "scrubbed" trails "forgets", the write-ahead log may hold old pages.
  forgets       INTEGER NOT NULL,
  scrubbed      INTEGER NOT NULL,
  tombstone_key BLOB NOT NULL
) STRICT;

CREATE TABLE tombstones (
  hash BLOB PRIMARY KEY,
  kind TEXT NOT NULL,
  time INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE search_index (
  key   BLOB NOT NULL UNIQUE,
  value BLOB NOT NULL
) STRICT;

-- A speaker or conversation goes with its last message.
CREATE TABLE speakers (
  num      INTEGER PRIMARY KEY,
  source   TEXT NOT NULL,
  role     TEXT NOT NULL,
  author   TEXT NOT NULL,
  agent    TEXT NOT NULL,
  messages INTEGER NOT NULL,
  UNIQUE (source, role, author, agent)
) STRICT;

CREATE TABLE conversations (
  num INTEGER PRIMARY KEY,
  id  TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE messages (
  num          INTEGER PRIMARY KEY,
  id           TEXT NOT NULL UNIQUE,
  conversation INTEGER NOT NULL, -- 0 for none
  speaker      INTEGER NOT NULL,
  time         INTEGER NOT NULL,
  position     INTEGER NOT NULL,
  pinned       INTEGER NOT NULL,
  sensitive    INTEGER NOT NULL,
  title        TEXT NOT NULL,
  metadata     TEXT NOT NULL,
  content      TEXT NOT NULL
) STRICT;
CREATE INDEX messages_by_time ON messages (time);
CREATE INDEX messages_by_conversation ON messages (conversation, position);
CREATE INDEX messages_pinned ON messages (time) WHERE pinned;

CREATE TABLE documents (
  num       INTEGER PRIMARY KEY,
  path      TEXT NOT NULL UNIQUE,
  revision  INTEGER NOT NULL,
  created   INTEGER NOT NULL,
  updated   INTEGER NOT NULL,
  pinned    INTEGER NOT NULL,
  sensitive INTEGER NOT NULL,
  folder    TEXT NOT NULL,
  canvas    TEXT NOT NULL,
  title     TEXT NOT NULL, -- empty unless given
  summary   TEXT NOT NULL, -- empty unless given
  content   TEXT NOT NULL
) STRICT;
CREATE INDEX documents_by_update ON documents (updated);
CREATE INDEX documents_pinned ON documents (updated) WHERE pinned;

-- Earlier revisions. A NULL content is the first "size" bytes of the next
-- revision, so a document that grows by appending is stored once.
CREATE TABLE revisions (
  document INTEGER NOT NULL,
  revision INTEGER NOT NULL,
  saved    INTEGER NOT NULL,
  size     INTEGER NOT NULL,
  content  TEXT,
  UNIQUE (document, revision)
) STRICT;

CREATE TABLE publications (
  document   INTEGER PRIMARY KEY,
  slug       TEXT NOT NULL UNIQUE,
  visibility TEXT NOT NULL
) STRICT;

CREATE TABLE share_links (
  document INTEGER NOT NULL,
  token    TEXT NOT NULL,
  created  INTEGER NOT NULL,
  expires  INTEGER,
  PRIMARY KEY (document, token)
) STRICT, WITHOUT ROWID;

-- Recent visits by when they came; the row at time 0 holds all earlier ones.
CREATE TABLE visits (
  document INTEGER NOT NULL,
  time     INTEGER NOT NULL,
  count    INTEGER NOT NULL,
  PRIMARY KEY (document, time)
) STRICT, WITHOUT ROWID;

CREATE TABLE facts (
  num        INTEGER PRIMARY KEY,
  folded     TEXT NOT NULL UNIQUE, -- the ref's id, in folded case
  category   TEXT NOT NULL,
  key        TEXT NOT NULL,
  confidence TEXT NOT NULL,
  since      INTEGER NOT NULL,
  updated    INTEGER NOT NULL,
  pinned     INTEGER NOT NULL,
  sensitive  INTEGER NOT NULL,
  value      TEXT NOT NULL
) STRICT;
CREATE INDEX facts_by_rank ON facts (pinned, updated);

CREATE TABLE fact_history (
  num        INTEGER PRIMARY KEY,
  fact       INTEGER NOT NULL,
  confidence TEXT NOT NULL,
  since      INTEGER NOT NULL,
  until      INTEGER NOT NULL,
  value      TEXT NOT NULL
) STRICT;
CREATE INDEX fact_history_by_fact ON fact_history (fact);

CREATE TABLE entities (
  num       INTEGER PRIMARY KEY,
  id        TEXT NOT NULL UNIQUE,
  type      TEXT NOT NULL,
  name      TEXT NOT NULL,
  created   INTEGER NOT NULL,
  touched   INTEGER NOT NULL,
  pinned    INTEGER NOT NULL,
  sensitive INTEGER NOT NULL,
  aliases   TEXT NOT NULL, -- one a line
  summary   TEXT NOT NULL
) STRICT;
CREATE INDEX entities_by_rank ON entities (pinned, touched);

CREATE TABLE entity_names (
  folded   TEXT NOT NULL,
  entity   INTEGER NOT NULL,
  is_alias INTEGER NOT NULL,
  PRIMARY KEY (folded, entity)
) STRICT, WITHOUT ROWID;

CREATE TABLE links (
  num     INTEGER PRIMARY KEY,
  entity  INTEGER NOT NULL,
  kind    TEXT NOT NULL,
  item    INTEGER NOT NULL,
  created INTEGER NOT NULL,
  UNIQUE (kind, item, entity)
) STRICT;
CREATE INDEX links_by_entity ON links (entity);

-- "deadline" and "anchor" are YYYY-MM-DD for a whole day, which is the same day
-- in any zone; otherwise RFC 3339 in UTC; or empty.
CREATE TABLE tasks (
  num      INTEGER PRIMARY KEY,
  id       TEXT NOT NULL UNIQUE,
  status   TEXT NOT NULL,
  priority INTEGER NOT NULL,
  project  TEXT NOT NULL,
  deadline TEXT NOT NULL,
  anchor   TEXT NOT NULL,
  repeat   TEXT NOT NULL,
  created  INTEGER NOT NULL,
  closed   INTEGER,
  outcome  TEXT NOT NULL,
  content  TEXT NOT NULL
) STRICT;
CREATE INDEX tasks_due ON tasks (deadline) WHERE status = 'pending' AND deadline != '';

CREATE TABLE mind_files (
  num         INTEGER PRIMARY KEY,
  name        TEXT NOT NULL UNIQUE,
  snapshot_of TEXT NOT NULL, -- empty unless it is a snapshot
  updated     INTEGER NOT NULL,
  content     TEXT NOT NULL
) STRICT;

CREATE TABLE attachments (
  num      INTEGER PRIMARY KEY,
  id       TEXT NOT NULL UNIQUE,
  filename TEXT NOT NULL,
  type     TEXT NOT NULL,
  created  INTEGER NOT NULL,
  size     INTEGER,       -- NULL until the upload is whole
  message  INTEGER UNIQUE -- that announces it
) STRICT;

CREATE TABLE attachment_parts (
  attachment INTEGER NOT NULL,
  start      INTEGER NOT NULL,
  data       BLOB NOT NULL,
  UNIQUE (attachment, start)
) STRICT;

CREATE TABLE health (
  day    TEXT NOT NULL, -- YYYY-MM-DD
  metric TEXT NOT NULL,
  value  REAL NOT NULL,
  PRIMARY KEY (day, metric)
) STRICT, WITHOUT ROWID;

-- Who called which tool, in the order written. It never names an item.
CREATE TABLE access_log (
  num    INTEGER PRIMARY KEY,
  time   INTEGER NOT NULL,
  client TEXT NOT NULL,
  tool   TEXT NOT NULL,
  failed INTEGER NOT NULL,
  calls  INTEGER NOT NULL -- alike, within that second
) STRICT;

-- Spill files whose entries are in access_log, until the files are gone.
CREATE TABLE access_spills (
  name TEXT PRIMARY KEY
) STRICT, WITHOUT ROWID;
