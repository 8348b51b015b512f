package sealedfs

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"io"

	"github.com/ncruces/go-sqlite3"

	"mycelium/internal/fsutil"
)

const (
	pageSize   = 4096
	overhead   = 12 + 16             // a record's nonce and tag
	usableSize = pageSize - overhead // what SQLite may fill of a page
)

// kind tells records of different purposes apart in the associated data.
type kind byte

const (
	kindPage        kind = 'D'
	kindWALHeader   kind = 'W'
	kindFrameHeader kind = 'F'
	kindFramePage   kind = 'P'
	kindJournal     kind = 'J'
	kindTemp        kind = 'T'
)

// errSeal reports a record that is missing, cut short or fails its tag.
var errSeal error = sqlite3.IOERR_DATA

// newAEAD returns AES-256-GCM whose records are nonce, ciphertext, tag.
func newAEAD(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// sealer seals and opens records without allocating. Each open file has its
// own, since it is not safe for concurrent use.
type sealer struct {
	aead cipher.AEAD
	ad   [9]byte
}

// place returns the associated data that ties a record to its position.
func (s *sealer) place(k kind, number int64) []byte {
	s.ad[0] = byte(k)
	binary.BigEndian.PutUint64(s.ad[1:], uint64(number))
	return s.ad[:]
}

// seal fills the first len(plain)+overhead bytes of record.
func (s *sealer) seal(record, plain []byte, k kind, number int64) {
	s.aead.Seal(record[:0], nil, plain, s.place(k, number))
}

// open fills the first len(record)-overhead bytes of plain, or returns errSeal.
func (s *sealer) open(plain, record []byte, k kind, number int64) error {
	if _, err := s.aead.Open(plain[:0], nil, record, s.place(k, number)); err != nil {
		return errSeal
	}
	return nil
}

// readRecord fills record from r. A short record is errSeal, never io.EOF,
// which SQLite would take for a run of zeros.
func readRecord(r io.ReaderAt, record []byte, off int64) error {
	n, err := r.ReadAt(record, off)
	switch {
	case n == len(record):
		return nil
	case err == nil || errors.Is(err, io.EOF):
		return errSeal
	}
	return err
}

// writeRecord writes all of record to w.
func writeRecord(w io.WriterAt, record []byte, off int64) error {
	n, err := w.WriteAt(record, off)
	if err == nil && n != len(record) {
		return io.ErrShortWrite
	}
	return asFull(err)
}

// asFull gives a lack of space SQLite's own code for it. As a system error it
// would be lost in the rollback that follows.
func asFull(err error) error {
	if fsutil.IsDiskFull(err) {
		return sqlite3.FULL
	}
	return err
}

// allOrNone turns the outcome of an all-or-nothing transfer of p into the results
// of ReadAt or WriteAt.
func allOrNone(p []byte, err error) (int, error) {
	if err != nil {
		return 0, err
	}
	return len(p), nil
}
