-- A long message is stored here as one Zstandard frame, and its "content" is then empty.
ALTER TABLE messages ADD COLUMN packed BLOB;
