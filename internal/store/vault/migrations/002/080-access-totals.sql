-- Each client's totals are read from this index alone, with no sorting.
CREATE INDEX access_log_totals ON access_log (client, tool, failed, time, calls);
