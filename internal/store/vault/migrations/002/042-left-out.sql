-- How many records of each kind an import's files held that it did not take, as JSON.
ALTER TABLE imports ADD COLUMN left_out TEXT NOT NULL DEFAULT 'null';
