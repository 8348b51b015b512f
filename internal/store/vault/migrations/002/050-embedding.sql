-- "later" holds the bits of "mask" for the messages that the owner did not write.
-- They are embedded after all else.
ALTER TABLE unembedded ADD COLUMN later INTEGER NOT NULL DEFAULT 0;
UPDATE unembedded SET later = mask & (
  SELECT coalesce(sum(1 << (m.num % 32)), 0) FROM messages m CROSS JOIN speakers s ON s.num = m.speaker
  WHERE m.num BETWEEN 32 * block AND 32 * block + 31 AND s.role != 'user')
WHERE kind = 'message';
CREATE INDEX unembedded_first ON unembedded (newest) WHERE mask != later;
