package media

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"hash"
	"os"
	"path/filepath"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

// maxHeader bounds the part of a data: URL before its comma.
const maxHeader = 512

var errNotBase64 = memory.Errorf(memory.Invalid, "data_base64 is not valid base64; send the file's bytes in base64, whole")

// Upload decodes base64 to a temporary file as it arrives, so that its size
// costs no memory. The text may be wrapped, unpadded, URL-safe or a data: URL.
type Upload struct {
	file    *os.File
	release func()
	digest  hash.Hash
	size    int
	err     error

	head    []byte // the first characters, until it is clear whether they open a data: URL
	started bool
	padded  bool
	digits  []byte // not yet decoded
	decoded []byte
}

// Begin starts an upload, which must end with [Upload.Discard]. Any failure is
// kept for [Store.Save] to report.
func (s *Store) Begin() *Upload {
	u := &Upload{digest: sha256.New()}
	select {
	case s.uploads <- struct{}{}:
		u.release = func() { <-s.uploads }
	default:
		u.err = memory.Errorf(memory.Busy, "%d uploads are already under way; send this one again shortly", maxUploads)
		return u
	}
	dir := filepath.Join(s.dir, incoming)
	if u.err = fsutil.PrivateDir(dir); u.err == nil {
		u.file, u.err = os.CreateTemp(dir, "upload-")
	}
	return u
}

// Add takes the next piece of the text. After a failure it drops the rest.
func (u *Upload) Add(text []byte) {
	for len(text) > 0 && !u.started && u.err == nil {
		u.readHead(text[0])
		text = text[1:]
	}
	if u.err != nil {
		return
	}
	for _, c := range text {
		switch c {
		case ' ', '\t', '\r', '\n':
			continue
		case '=':
			u.padded = true
			continue
		case '-':
			c = '+'
		case '_':
			c = '/'
		}
		if u.padded {
			u.err = errNotBase64
			return
		}
		u.digits = append(u.digits, c)
	}
	if len(u.digits) >= 64<<10 {
		u.decode(len(u.digits) &^ 3)
	}
}

func (u *Upload) readHead(c byte) {
	const scheme = "data:"
	if len(u.head) == 0 && c <= ' ' {
		return
	}
	u.head = append(u.head, c)
	switch n := min(len(u.head), len(scheme)); {
	case !bytes.EqualFold(u.head[:n], []byte(scheme[:n])):
		u.start()
	case c == ',' && bytes.HasSuffix(bytes.ToLower(u.head), []byte(";base64,")):
		u.started = true
	case len(u.head) > maxHeader:
		u.err = errNotBase64
	}
}

// start takes the head as data after all.
func (u *Upload) start() {
	u.started = true
	u.Add(u.head)
}

// decode writes out the first n digits.
func (u *Upload) decode(n int) {
	var err error
	u.decoded, err = base64.RawStdEncoding.AppendDecode(u.decoded[:0], u.digits[:n])
	u.digits = append(u.digits[:0], u.digits[n:]...)
	switch u.size += len(u.decoded); {
	case err != nil:
		u.err = errNotBase64
	case u.size > MaxBytes:
		u.err = memory.Errorf(memory.TooLarge, "the file is over the limit of %s; send a smaller one", memory.Size(MaxBytes))
	default:
		u.digest.Write(u.decoded)
		_, u.err = u.file.Write(u.decoded)
	}
}

// finish leaves the whole content on disk.
func (u *Upload) finish() error {
	if !u.started {
		u.start()
	}
	if u.err == nil {
		u.decode(len(u.digits))
	}
	if u.err == nil && u.size == 0 {
		u.err = memory.Errorf(memory.Invalid, "data_base64 is empty; send the file's bytes in base64")
	}
	if u.err == nil {
		u.err = u.file.Sync()
	}
	if u.err == nil {
		u.err = u.file.Close()
	}
	return u.err
}

// Discard deletes whatever was not saved. Call it once.
func (u *Upload) Discard() {
	if u.file != nil {
		// After Save there is nothing to close or remove, and Tidy gets what this misses.
		_ = u.file.Close()
		_ = os.Remove(u.file.Name())
	}
	if u.release != nil {
		u.release()
	}
}
