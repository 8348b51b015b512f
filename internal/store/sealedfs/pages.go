package sealedfs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"

	"mycelium/internal/memory"
)

// Page is one stored copy of a database page.
type Page struct {
	// Number counts from 1. It is 0 for damage that belongs to no known page:
	// to a copy of the file's header, the WAL's header or a frame's header.
	Number uint32
	InWAL  bool
	// Data is the page without its reserved bytes. It is valid until fn
	// returns, and nil when Err is set.
	Data []byte
	// Err is a [memory.Damaged] error if the page is missing or fails its tag.
	Err error
}

// Pages decrypts, straight from disk, every frame physically present in the
// WAL, stale ones too, and then every page of the database file. It stops at
// the first error that fn returns.
//
// The caller must hold the write lock (BEGIN IMMEDIATE) on one of its
// connections. Readers and checkpoints may go on, and no connection loses a
// lock. Pages also runs on a vault too damaged to connect to, but may then
// misjudge a WAL that is in use.
//
// A Page with Err set is real damage. What a crash or a running checkpoint
// leaves unreadable, and nothing will ever read, is left out: a frame past the
// last commit, and a page of the file that a committed frame is yet to replace.
func (f *File) Pages(fn func(p Page) error) error {
	s := &scan{sealer: sealer{aead: f.vfs.aead}, fn: fn, path: f.vfs.path, pending: map[int64]bool{}}
	var err error
	if s.walIndex, err = readIndex(s.path); err != nil {
		return err
	}
	if err := s.wal(); err != nil {
		return err
	}
	return s.database(f.vfs.header)
}

// scan is one run of [File.Pages]. See [peek] for why it may open and close
// descriptors of its own.
type scan struct {
	sealer
	fn   func(Page) error
	path string

	// The index says which frames count. With no index, they count only if the WAL is damaged.
	walIndex
	pending map[int64]bool // pages in the frames that are committed but not checkpointed

	plain  [pageSize]byte
	record [sealedFrameSize]byte
}

// read opens the record of size plain bytes at off into s.plain.
func (s *scan) read(f *os.File, off int64, size int, k kind, number int64) (ok bool, err error) {
	record := s.record[:size+overhead]
	if err = readRecord(f, record, off); err == nil {
		err = s.open(s.plain[:], record, k, number)
	}
	if err != nil && !errors.Is(err, errSeal) {
		return false, refused("read", f.Name(), err)
	}
	return err == nil, nil
}

// damage reports a part of the vault that is missing or fails its check.
func (s *scan) damage(p Page, part string, number int64) error {
	p.Err = memory.Errorf(memory.Damaged, "%s %d is damaged or missing", part, number)
	return s.fn(p)
}

func (s *scan) wal() error {
	f, size, err := openSized(s.path + "-wal")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return refused("read", s.path+"-wal", err)
	}
	defer func() { _ = f.Close() }()
	if s.committed == 0 {
		found, err := (&logReader{sealer: s.sealer, log: f}).survey(s.path, size)
		if err != nil {
			return refused("read", f.Name(), err)
		} else if found.damaged {
			s.committed = found.lastCommit
		}
	}
	ok, err := s.read(f, 0, walHeaderSize, kindWALHeader, 0)
	if err == nil && !ok && s.committed > 0 {
		err = s.fn(Page{InWAL: true, Err: memory.Errorf(memory.Damaged, "the WAL's header is damaged or missing")})
	}
	for frame := int64(1); err == nil && frame <= max(framesIn(size), s.committed); frame++ {
		err = s.frame(f, frame)
	}
	return err
}

func (s *scan) frame(f *os.File, frame int64) error {
	p, counts := Page{InWAL: true}, frame <= s.committed
	ok, err := s.read(f, frameOffset(frame), frameHeaderSize, kindFrameHeader, frame)
	if ok {
		p.Number = binary.BigEndian.Uint32(s.plain[:])
	} else if err == nil && counts {
		err = s.damage(p, "the header of WAL frame", frame)
	}
	if err != nil {
		return err
	}
	if counts && frame > s.checkpointed {
		s.pending[int64(p.Number)] = true
	}
	ok, err = s.read(f, frameOffset(frame)+sealedFrameHeaderSize, pageSize, kindFramePage, frame)
	if ok {
		p.Data = s.plain[:usableSize]
		return s.fn(p)
	} else if err == nil && counts {
		return s.damage(p, "WAL frame", frame)
	}
	return err
}

func (s *scan) database(h *header) error {
	f, size, err := openSized(s.path)
	if err != nil {
		return refused("read", s.path, err)
	}
	defer func() { _ = f.Close() }()
	b, err := readHead(f)
	if err != nil {
		return refused("read", s.path, err)
	}
	for i := 0; err == nil && i < headerCopies; i++ {
		if !bytes.Equal(b.block(i), h[:]) {
			err = s.damage(Page{}, "header copy", int64(i+1))
		}
	}
	for number := int64(1); err == nil && number <= max(pagesIn(size), s.pageCount, 1); number++ {
		if number != lockPage {
			err = s.page(f, number)
		}
	}
	return err
}

func (s *scan) page(f *os.File, number int64) error {
	p := Page{Number: uint32(number)}
	ok, err := s.read(f, pageOffset(number), usableSize, kindPage, number)
	if ok {
		if number == 1 && s.pageCount == 0 {
			s.pageCount = int64(binary.BigEndian.Uint32(s.plain[sqlitePageCountAt:]))
		}
		p.Data = s.plain[:usableSize]
		return s.fn(p)
	}
	unused := s.pending[number] || s.pageCount > 0 && number > s.pageCount
	if err != nil || unused {
		return err
	}
	return s.damage(p, "page", number)
}

func openSized(path string) (*os.File, int64, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	info, err := f.Stat()
	if err != nil {
		_ = f.Close()
		return nil, 0, err
	}
	return f, info.Size(), nil
}
