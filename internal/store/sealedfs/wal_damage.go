package sealedfs

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"os"
)

// Offsets in SQLite's WAL header and frame headers.
const (
	walSaltAt      = 16
	frameCommitAt  = 4 // the database's size in pages after a commit, and otherwise 0
	frameSaltAt    = 8
	walSaltSize    = 8
	maxBitSearches = 64 // each takes some 50 ms, so a ruined log must not get one for every frame
)

// logReader reads a WAL past records that fail their tags, where SQLite would
// stop. It tells damage from the torn end that a crash leaves, and saves what it can.
type logReader struct {
	sealer
	log      io.ReaderAt
	index    walIndex // what a crash left of it, if known
	searches int
	err      error // the first from the disk
}

// logSurvey is what a [logReader] finds.
type logSurvey struct {
	// damaged says that a commit which had reached the disk cannot be read as it is.
	damaged bool
	// lastCommit is the frame that ends the last commit.
	lastCommit int64
	// pages holds the latest frame of each page, as of the last commit that can be
	// put together whole. lost counts the commits after that one.
	pages map[int64]int64
	lost  int
}

// read returns the plain text of a record, or nil. mended says that the record
// passed its tag only once a single bit was changed back.
func (r *logReader) read(off int64, size int, k kind, number int64) (plain []byte, mended bool) {
	record, plain := make([]byte, size+overhead), make([]byte, size)
	if err := readRecord(r.log, record, off); err != nil {
		if !errors.Is(err, errSeal) {
			r.err = cmp.Or(r.err, err)
		}
		return nil, false
	}
	if r.open(plain, record, k, number) == nil {
		return plain, false
	}
	if r.searches++; r.searches > maxBitSearches {
		return nil, false
	}
	for bit := range 8 * len(record) {
		record[bit/8] ^= 1 << (bit % 8)
		if r.open(plain, record, k, number) == nil {
			return plain, true
		}
		record[bit/8] ^= 1 << (bit % 8)
	}
	return nil, false
}

func (r *logReader) page(frame int64) (plain []byte, mended bool) {
	return r.read(frameOffset(frame)+sealedFrameHeaderSize, pageSize, kindFramePage, frame)
}

// survey reads the log, of size bytes, of the database at path.
//
// A power cut can tear any frame of the commit that was being written, but none
// of an earlier one. So a bad frame is damage if two commits end at or after it.
// One commit is enough if a single bit is wrong, which no tear looks like, or if
// the index shows that the commit was finished.
func (r *logReader) survey(path string, size int64) (logSurvey, error) {
	var salt []byte
	header, flipped := r.read(0, walHeaderSize, kindWALHeader, 0)
	if header != nil {
		salt = header[walSaltAt:][:walSaltSize]
	}
	s := logSurvey{pages: map[int64]int64{}}
	var (
		bad, unknownPage bool // a frame so far has failed; one's header has
		commitsSinceBad  int
		pending          = map[int64]int64{} // the frames that are not in s.pages yet
		unreadable       = map[int64]bool{}  // pages whose latest frame has failed
	)
	for frame := int64(1); frame <= framesIn(size); frame++ {
		head, headMended := r.read(frameOffset(frame), frameHeaderSize, kindFrameHeader, frame)
		if head == nil {
			bad, unknownPage = true, true
			continue
		}
		if salt == nil {
			salt = head[frameSaltAt:][:walSaltSize]
		} else if !bytes.Equal(salt, head[frameSaltAt:][:walSaltSize]) {
			break // the rest is left from an earlier run of the log
		}
		number := int64(binary.BigEndian.Uint32(head))
		page, pageMended := r.page(frame)
		flipped = flipped || headMended || pageMended
		pending[number] = frame
		if delete(unreadable, number); page == nil {
			bad, unreadable[number] = true, true
		}
		if binary.BigEndian.Uint32(head[frameCommitAt:]) == 0 {
			continue
		}
		if bad {
			commitsSinceBad++
		}
		finished := frame <= r.index.committed && bytes.Equal(salt, r.index.salt[:])
		s.lastCommit = frame
		s.damaged = s.damaged || flipped || commitsSinceBad >= 2 || bad && finished
		if s.lost++; !unknownPage && len(unreadable) == 0 {
			maps.Copy(s.pages, pending)
			clear(pending)
			s.lost = 0
		}
	}
	// A power cut tears the header only when the database holds all that the log does.
	s.damaged = s.damaged || header == nil && !r.checkpointed(path, s.pages)
	return s, r.err
}

// checkpointed reports whether the database at path holds these frames' pages.
func (r *logReader) checkpointed(path string, pages map[int64]int64) bool {
	f, err := os.Open(path)
	if err != nil {
		r.err = cmp.Or(r.err, err)
		return false
	}
	defer func() { _ = f.Close() }()
	database := logReader{sealer: r.sealer, log: f, searches: maxBitSearches}
	for number, frame := range pages {
		stored, _ := database.read(pageOffset(number), usableSize, kindPage, number)
		logged, _ := r.page(frame)
		if logged == nil {
			return false
		}
		if zeroGap(logged[:usableSize], number); !bytes.Equal(stored, logged[:usableSize]) {
			return false
		}
	}
	return true
}
