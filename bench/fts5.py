"""The baseline of the speed benchmark: FTS5 in native, unencrypted SQLite.

Each line of input is a batch of messages to insert or a list of words to search
for. Each answer gives the seconds spent in SQLite, without any parsing or transport.
"""

import json
import sqlite3
import sys
import time

SEARCH = "SELECT id, content FROM messages WHERE messages MATCH ? ORDER BY bm25(messages) LIMIT 10"
# The file itself lacks what is still in the write-ahead log.
SIZE = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"


def main(path: str) -> None:
    db = sqlite3.connect(path)
    db.executescript(
        """
        PRAGMA journal_mode = WAL;
        PRAGMA synchronous = FULL;
        CREATE VIRTUAL TABLE messages USING fts5(
            content, id UNINDEXED, role UNINDEXED, conversation UNINDEXED, time UNINDEXED,
            tokenize = 'porter unicode61');
        """
    )
    for line in sys.stdin:
        request = json.loads(line)
        rows = [
            (m["content"], m["id"], m["role"], m["conversationId"], m["timestamp"])
            for m in request.get("messages", [])
        ]
        query = " OR ".join(f'"{word}"' for word in request.get("words", []))
        hits: list[tuple[str, str]] = []
        start = time.perf_counter()
        if query:
            hits = db.execute(SEARCH, (query,)).fetchall()
        else:
            with db:
                db.executemany("INSERT INTO messages VALUES (?, ?, ?, ?, ?)", rows)
        seconds = time.perf_counter() - start
        answer = {"seconds": seconds, "hits": [hit[0] for hit in hits], "version": sqlite3.sqlite_version}
        answer["bytes"] = db.execute(SIZE).fetchone()[0]
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
