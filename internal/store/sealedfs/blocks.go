package sealedfs

import (
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"io"

	"github.com/ncruces/go-sqlite3/vfs"
)

// journalBlockSize is the sector size to which SQLite aligns each part of a
// rollback journal, so appending never reseals a block that was synced.
const journalBlockSize = 512

// blockFile seals a file that SQLite reads and writes at any offset, as a run
// of equal blocks. It keeps one block open, so small writes in a row cost one
// seal. By itself it serves temp files, which no one else ever opens.
type blockFile struct {
	vfs.File
	sealer
	kind   kind
	size   int64 // as SQLite sees it
	stored int64 // blocks on disk
	number int64 // the block in plain, counting from 1; 0 for none
	dirty  bool
	plain  []byte
	record []byte
}

func newBlockFile(base vfs.File, aead cipher.AEAD, k kind, blockSize int) *blockFile {
	return &blockFile{
		File: base, sealer: sealer{aead: aead}, kind: k,
		plain: make([]byte, blockSize), record: make([]byte, blockSize+overhead),
	}
}

// newTempAEAD returns a cipher under a key that is kept nowhere else.
func newTempAEAD() (cipher.AEAD, error) {
	var key [secretSize]byte
	_, _ = rand.Read(key[:]) // never fails
	return newAEAD(key[:])
}

func (b *blockFile) blockSize() int64 { return int64(len(b.plain)) }

func (b *blockFile) offset(number int64) int64 { return (number - 1) * int64(len(b.record)) }

// load makes a block the open one. With overwrite, its content is not needed.
func (b *blockFile) load(number int64, overwrite bool) error {
	if b.number == number {
		return nil
	}
	if err := b.flush(); err != nil {
		return err
	}
	b.number = 0
	if overwrite || number > b.stored {
		clear(b.plain)
	} else if err := readRecord(b.File, b.record, b.offset(number)); err != nil {
		return err
	} else if err := b.open(b.plain, b.record, b.kind, number); err != nil {
		return err
	}
	b.number = number
	return nil
}

// zeros is what a block holds that SQLite skipped over.
var zeros [pageSize]byte

// flush stores the open block. It seals any skipped blocks too, so that a hole
// is never valid.
func (b *blockFile) flush() error {
	if !b.dirty {
		return nil
	}
	for b.stored+1 < b.number {
		if err := b.store(zeros[:len(b.plain)], b.stored+1); err != nil {
			return err
		}
	}
	err := b.store(b.plain, b.number)
	b.dirty = err != nil
	return err
}

func (b *blockFile) store(plain []byte, number int64) error {
	b.seal(b.record, plain, b.kind, number)
	if err := writeRecord(b.File, b.record, b.offset(number)); err != nil {
		return err
	}
	b.stored = max(b.stored, number)
	return nil
}

func (b *blockFile) ReadAt(p []byte, off int64) (n int, err error) {
	for n < len(p) {
		if off >= b.size {
			return n, io.EOF
		}
		if err := b.load(off/b.blockSize()+1, false); err != nil {
			return n, err
		}
		rest := b.plain[off%b.blockSize():]
		copied := copy(p[n:], rest[:min(int64(len(rest)), b.size-off)])
		n, off = n+copied, off+int64(copied)
	}
	return n, nil
}

func (b *blockFile) WriteAt(p []byte, off int64) (n int, err error) {
	for n < len(p) {
		number, within := off/b.blockSize()+1, off%b.blockSize()
		err := b.load(number, within == 0 && len(p)-n >= len(b.plain))
		if errors.Is(err, errSeal) && within == 0 && b.kind == kindJournal {
			// SQLite writes a journal front to back, over whatever a crash left.
			err = b.load(number, true)
		}
		if err != nil {
			return n, err
		}
		copied := copy(b.plain[within:], p[n:])
		n, off = n+copied, off+int64(copied)
		b.dirty, b.size = true, max(b.size, off)
	}
	return n, nil
}

func (b *blockFile) Truncate(size int64) error {
	last := (size + b.blockSize() - 1) / b.blockSize()
	if within := size % b.blockSize(); within != 0 && size < b.size {
		if err := b.load(last, false); err != nil {
			return err
		}
		clear(b.plain[within:])
		b.dirty = true
	}
	if b.number > last {
		b.number, b.dirty = 0, false
	}
	b.size, b.stored = size, min(b.stored, last)
	return b.File.Truncate(b.offset(b.stored + 1))
}

func (b *blockFile) Sync(flags vfs.SyncFlag) error {
	if err := b.flush(); err != nil {
		return err
	}
	return b.File.Sync(flags)
}

func (b *blockFile) Size() (int64, error) { return b.size, nil }

func (b *blockFile) DeviceCharacteristics() vfs.DeviceCharacteristic { return characteristics(b.File) }

// journalFile seals a rollback journal, which exists only if a connection
// leaves WAL mode. Another process may need it after a crash, so it keeps
// nothing in memory between calls.
type journalFile struct{ *blockFile }

// refresh forgets the open block and takes the size from the disk.
func (j journalFile) refresh() error {
	size, err := j.File.Size()
	j.number, j.dirty = 0, false
	j.stored = size / int64(len(j.record))
	j.size = j.stored * journalBlockSize
	return err
}

// ReadAt reads a torn header or marker as zeros, which ends the journal. A
// page is only read once a synced header counts it, so a bad one is damage.
func (j journalFile) ReadAt(p []byte, off int64) (int, error) {
	if err := j.refresh(); err != nil {
		return 0, err
	}
	n, err := j.blockFile.ReadAt(p, off)
	if errors.Is(err, errSeal) && len(p) < pageSize {
		clear(p)
		return len(p), nil
	}
	return n, err
}

func (j journalFile) WriteAt(p []byte, off int64) (int, error) {
	if err := j.refresh(); err != nil {
		return 0, err
	}
	if n, err := j.blockFile.WriteAt(p, off); err != nil {
		return n, err
	}
	return allOrNone(p, j.flush())
}

// Truncate keeps whole blocks.
func (j journalFile) Truncate(size int64) error {
	return j.File.Truncate(j.offset((size+journalBlockSize-1)/journalBlockSize + 1))
}

func (j journalFile) Size() (int64, error) {
	err := j.refresh()
	return j.size, err
}
