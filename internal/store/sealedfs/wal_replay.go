package sealedfs

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
)

// replayDamagedLog writes what can be saved of a damaged WAL into its database,
// and deletes the WAL. It returns how many commits were lost, at the least. A WAL
// that is not damaged is left for SQLite.
func replayDamagedLog(path string, keys Keys, index walIndex) (lost int, err error) {
	_, aead, err := unlockFile(path, keys)
	if err != nil {
		return 0, err
	}
	log, size, err := openSized(path + "-wal")
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	r := logReader{sealer: sealer{aead: aead}, log: log, index: index}
	found, err := r.survey(path, size)
	if err != nil || !found.damaged {
		return 0, errors.Join(err, log.Close())
	}
	err = errors.Join(r.replay(path, found.pages), log.Close())
	return found.lost, cmp.Or(err, os.Remove(log.Name()))
}

func (r *logReader) replay(path string, pages map[int64]int64) error {
	database, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	record := make([]byte, pageSize)
	for number, frame := range pages {
		r.searches = 0
		page, _ := r.page(frame)
		if page == nil { // it was read a moment ago
			return errors.Join(cmp.Or(r.err, errSeal), database.Close())
		}
		r.seal(record, page[:usableSize], kindPage, number)
		if err := writeRecord(database, record, pageOffset(number)); err != nil {
			return errors.Join(err, database.Close())
		}
	}
	return database.Close()
}
