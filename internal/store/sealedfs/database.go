package sealedfs

import (
	"errors"
	"io"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/util/vfsutil"
	"github.com/ncruces/go-sqlite3/vfs"
)

const (
	// lockBlock is the block of the file that holds SQLite's lock bytes.
	// Windows refuses reads and writes of locked bytes, so it stays empty.
	lockBlock = 1 << 30 / pageSize
	// lockPage is the page that SQLite never uses, for the same reason.
	lockPage = lockBlock + 1
)

// pageOffset returns where a page is stored. The header pushes two pages onto
// or past lockBlock; they move up by one, into the room that lockPage leaves.
func pageOffset(number int64) int64 {
	block := number - 1 + headerCopies
	if block >= lockBlock && number < lockPage {
		block++
	}
	return block * pageSize
}

// pagesIn returns the number of the last whole page in a file of size bytes.
func pagesIn(size int64) int64 {
	blocks := size / pageSize
	if blocks > lockBlock && blocks-headerCopies <= lockPage {
		blocks--
	}
	return max(blocks-headerCopies, 0)
}

// databaseFile seals the main database, a page to a block. It embeds only the
// plain [vfs.File], which keeps memory mapping, size hints and batch-atomic
// writes from SQLite: each would reach the disk without passing the seal.
type databaseFile struct {
	vfs.File
	sealer
	release func() // tells the VFS that the file has closed
	plain   [pageSize]byte
	record  [pageSize]byte
}

// readPage fills the usable bytes of page.
func (d *databaseFile) readPage(page []byte, number int64) error {
	if err := readRecord(d.File, d.record[:], pageOffset(number)); err != nil {
		return err
	}
	return d.open(page, d.record[:], kindPage, number)
}

func (d *databaseFile) ReadAt(p []byte, off int64) (int, error) {
	if len(p) == pageSize && off%pageSize == 0 {
		clear(p[usableSize:])
		blind(p)
		return allOrNone(p, d.readPage(p, off/pageSize+1))
	}
	if off+int64(len(p)) > sqliteHeaderSize {
		return 0, sqlite3.IOERR_READ
	}
	// SQLite peeks at its header with no lock and before it looks at the WAL,
	// so it may meet a page that a checkpoint is writing, or tore in a crash.
	// Told nothing, it reads page 1 again properly.
	err := d.readPage(d.plain[:], 1)
	if errors.Is(err, errSeal) {
		return 0, io.EOF
	}
	copy(p, d.plain[off:])
	return allOrNone(p, err)
}

func (d *databaseFile) WriteAt(p []byte, off int64) (int, error) {
	number := off/pageSize + 1
	switch {
	case len(p) != pageSize, off%pageSize != 0, number == lockPage, number == 1 && !leavesRoom(p):
		return 0, sqlite3.IOERR_WRITE
	case number > maxPages:
		return 0, sqlite3.FULL
	}
	plain := d.plain[:usableSize]
	copy(plain, p)
	zeroGap(plain, number)
	d.seal(d.record[:], plain, kindPage, number)
	return allOrNone(p, writeRecord(d.File, d.record[:], pageOffset(number)))
}

// Size never reports an empty database: SQLite would delete its WAL and start
// afresh.
func (d *databaseFile) Size() (int64, error) {
	size, err := d.File.Size()
	if err != nil {
		return 0, err
	}
	pages := pagesIn(size)
	if pages == 0 {
		return 0, errSeal
	}
	return pages * pageSize, nil
}

func (d *databaseFile) Truncate(size int64) error {
	last := (size + pageSize - 1) / pageSize
	switch last {
	case 0:
		return sqlite3.IOERR_TRUNCATE
	case lockPage:
		last--
	}
	return d.File.Truncate(pageOffset(last) + pageSize)
}

// DeviceCharacteristics promises that a write leaves its neighbours alone.
// Without that SQLite pads each commit to a sector and splits a WAL frame
// around the sync, and half a record cannot be sealed.
func (d *databaseFile) DeviceCharacteristics() vfs.DeviceCharacteristic {
	return characteristics(d.File)
}

func (d *databaseFile) SharedMemory() vfs.SharedMemory { return vfsutil.WrapSharedMemory(d.File) }

func (d *databaseFile) HasMoved() (bool, error) { return vfsutil.WrapHasMoved(d.File) }

func (d *databaseFile) Close() error {
	defer d.release()
	return d.File.Close()
}
