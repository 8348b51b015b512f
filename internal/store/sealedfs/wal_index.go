package sealedfs

import (
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
)

// walIndex is what the -shm file says of the WAL. SQLite updates it only after a
// commit has reached the disk.
type walIndex struct {
	committed    int64 // frames that end in a commit
	checkpointed int64 // frames that the database file already holds
	pageCount    int64 // the database's size in pages; 0 if unknown
	salt         [walSaltSize]byte
}

// Offsets in the index, whose integers are in native byte order.
const (
	indexCommittedAt    = 16
	indexPageCountAt    = 20
	indexSaltAt         = 32
	indexCheckpointedAt = 96
)

// readIndex reads the index of the database at path. A missing one is all zeros.
func readIndex(path string) (index walIndex, err error) {
	f, err := os.Open(path + "-shm")
	if errors.Is(err, fs.ErrNotExist) {
		return index, nil
	} else if err != nil {
		return index, refused("read", path+"-shm", err)
	}
	defer func() { _ = f.Close() }()
	var b [indexCheckpointedAt + 4]byte
	if err := readRecord(f, b[:], 0); errors.Is(err, errSeal) {
		return index, nil
	} else if err != nil {
		return index, refused("read", f.Name(), err)
	}
	index.committed = int64(binary.NativeEndian.Uint32(b[indexCommittedAt:]))
	index.checkpointed = int64(binary.NativeEndian.Uint32(b[indexCheckpointedAt:]))
	if index.committed > 0 {
		index.pageCount = int64(binary.NativeEndian.Uint32(b[indexPageCountAt:]))
	}
	copy(index.salt[:], b[indexSaltAt:])
	return index, nil
}

// crashLeftDamage reports whether a crashed process has left an index and a damaged
// WAL. It must be asked before SQLite connects, which wipes that index. Errors are
// left for SQLite to meet.
func crashLeftDamage(path string, aead cipher.AEAD) bool {
	index, _ := readIndex(path)
	if index.committed == 0 || hasConnection(path) {
		return false
	}
	log, size, err := openSized(path + "-wal")
	if err != nil {
		return false
	}
	defer func() { _ = log.Close() }()
	found, err := (&logReader{sealer: sealer{aead: aead}, log: log, index: index}).survey(path, size)
	after, _ := readIndex(path) // it changes if a process has begun to write meanwhile
	return err == nil && found.damaged && after == index
}
