package sealedfs

import (
	"errors"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"
)

// Sizes in the WAL as SQLite sees it, and as it is stored.
const (
	walHeaderSize   = 32
	frameHeaderSize = 24
	frameSize       = frameHeaderSize + pageSize

	sealedWALHeaderSize   = walHeaderSize + overhead
	sealedFrameHeaderSize = frameHeaderSize + overhead
	sealedFrameSize       = sealedFrameHeaderSize + pageSize + overhead
)

// frameOffset returns where a frame is stored. Frames count from 1.
func frameOffset(frame int64) int64 { return sealedWALHeaderSize + (frame-1)*sealedFrameSize }

// framesIn returns the number of whole frames in a WAL file of size bytes.
func framesIn(size int64) int64 { return max(size-sealedWALHeaderSize, 0) / sealedFrameSize }

// locate turns one of SQLite's offsets past the WAL header into a frame and an
// offset within it.
func locate(off int64) (frame int64, within int) {
	off -= walHeaderSize
	return off/frameSize + 1, int(off % frameSize)
}

// walFile seals the write-ahead log. SQLite's checksums cover a page's
// reserved bytes, so pages are sealed whole and everything moves up. The
// header, each frame header and each page is a record of its own: they are
// the units that SQLite writes, so no write touches what a reader may need.
type walFile struct {
	vfs.File
	sealer
	database string // the path of the log's database
	// recovering is set while SQLite scans the log from its header on, which
	// is the only time that a bad record can mean "the log ends here".
	recovering bool
	// rewriting is the frame just read whole. Its header is the only one that
	// SQLite writes with no page to follow.
	rewriting int64
	// held is the frame whose sealed header waits in record for its page, so
	// that the two take one write.
	held   int64
	plain  [walHeaderSize]byte
	record [sealedFrameSize]byte
}

func (w *walFile) ReadAt(p []byte, off int64) (int, error) {
	if err := w.flush(); err != nil {
		return 0, err
	}
	w.rewriting = 0
	var err error
	switch frame, within := locate(off); {
	case off+int64(len(p)) <= walHeaderSize:
		w.recovering = len(p) == walHeaderSize
		err = w.readSmall(walHeaderSize, 0, kindWALHeader, 0)
		copy(p, w.plain[off:])
	case off < walHeaderSize:
		return 0, sqlite3.IOERR_READ
	case within == frameHeaderSize && len(p) == pageSize:
		w.recovering = false
		err = w.readPage(p, frame)
		blind(p)
	case within == 0 && len(p) == frameSize:
		if !w.recovering {
			w.rewriting = frame
		}
		err = w.readFrame(p, frame)
	case within+len(p) <= frameHeaderSize:
		w.recovering = false
		err = w.readSmall(frameHeaderSize, frameOffset(frame), kindFrameHeader, frame)
		copy(p, w.plain[within:])
	default:
		return 0, sqlite3.IOERR_READ
	}
	if w.recovering && errors.Is(err, errSeal) {
		clear(p) // no valid header or frame is all zeros
		err = w.checkTornEnd()
	}
	return allOrNone(p, err)
}

// checkTornEnd fails if a bad record is damage, and not the torn end that a crash
// leaves. SQLite then refuses to open the database, and keeps the log.
func (w *walFile) checkTornEnd() error {
	size, err := w.File.Size()
	if err != nil {
		return err
	}
	found, err := (&logReader{sealer: w.sealer, log: w.File}).survey(w.database, size)
	if err == nil && found.damaged {
		return errSeal
	}
	return err
}

// readSmall opens the WAL header or a frame header into w.plain.
func (w *walFile) readSmall(size int, off int64, k kind, number int64) error {
	record := w.record[:size+overhead]
	if err := readRecord(w.File, record, off); err != nil {
		return err
	}
	return w.open(w.plain[:], record, k, number)
}

func (w *walFile) readPage(page []byte, frame int64) error {
	record := w.record[sealedFrameHeaderSize:]
	if err := readRecord(w.File, record, frameOffset(frame)+sealedFrameHeaderSize); err != nil {
		return err
	}
	return w.open(page, record, kindFramePage, frame)
}

func (w *walFile) readFrame(p []byte, frame int64) error {
	if err := readRecord(w.File, w.record[:], frameOffset(frame)); err != nil {
		return err
	}
	if err := w.open(p, w.record[:sealedFrameHeaderSize], kindFrameHeader, frame); err != nil {
		return err
	}
	return w.open(p[frameHeaderSize:], w.record[sealedFrameHeaderSize:], kindFramePage, frame)
}

func (w *walFile) WriteAt(p []byte, off int64) (int, error) {
	frame, within := locate(off)
	rewriting := w.rewriting == frame
	w.recovering, w.rewriting = false, 0
	if within == frameHeaderSize && len(p) == pageSize {
		return allOrNone(p, w.writePage(p, frame))
	}
	if err := w.flush(); err != nil {
		return 0, err
	}
	switch {
	case off == 0 && len(p) == walHeaderSize:
		w.seal(w.record[:], p, kindWALHeader, 0)
		return allOrNone(p, writeRecord(w.File, w.record[:sealedWALHeaderSize], 0))
	case within == 0 && len(p) == frameHeaderSize:
		w.seal(w.record[:], p, kindFrameHeader, frame)
		w.held = frame
		if rewriting {
			return allOrNone(p, w.flush())
		}
		return len(p), nil
	}
	return 0, sqlite3.IOERR_WRITE
}

func (w *walFile) writePage(page []byte, frame int64) error {
	from := 0
	if w.held != frame {
		from = sealedFrameHeaderSize
		if err := w.flush(); err != nil {
			return err
		}
	}
	w.held = 0
	w.seal(w.record[sealedFrameHeaderSize:], page, kindFramePage, frame)
	blind(page) // the page stays in SQLite's cache, and may be committed again
	return writeRecord(w.File, w.record[from:], frameOffset(frame)+int64(from))
}

// flush writes a held frame header by itself.
func (w *walFile) flush() error {
	frame := w.held
	if frame == 0 {
		return nil
	}
	w.held = 0
	return writeRecord(w.File, w.record[:sealedFrameHeaderSize], frameOffset(frame))
}

func (w *walFile) Sync(flags vfs.SyncFlag) error {
	if err := w.flush(); err != nil {
		return err
	}
	return asFull(w.File.Sync(flags))
}

func (w *walFile) Size() (int64, error) {
	size, err := w.File.Size()
	if err != nil || size < sealedWALHeaderSize {
		return 0, err
	}
	return walHeaderSize + framesIn(size)*frameSize, nil
}

// Truncate keeps whole frames. It syncs, which SQLite does not, so that a
// power cut cannot bring back frames that were dropped to forget them.
func (w *walFile) Truncate(size int64) error {
	if size > 0 {
		frames := (max(size-walHeaderSize, 0) + frameSize - 1) / frameSize
		size = frameOffset(frames + 1)
	}
	if err := w.flush(); err != nil {
		return err
	}
	if err := w.File.Truncate(size); err != nil {
		return err
	}
	return w.File.Sync(vfs.SYNC_FULL)
}

func (w *walFile) DeviceCharacteristics() vfs.DeviceCharacteristic { return characteristics(w.File) }
