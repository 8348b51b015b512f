package sealedfs

import (
	"bytes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"io"

	"mycelium/internal/memory"
)

// The header fills the file's first two blocks with the same bytes, so that
// one bad sector cannot take the salt. Every format version keeps the magic,
// the version and the checksum where they are.
const (
	magic         = "Mycelium sealed\x00"
	sqliteMagic   = "SQLite format 3\x00"
	formatVersion = 1

	headerCopies = 2
	headerSize   = headerCopies * pageSize

	versionAt     = 16
	saltAt        = 32
	masterCheckAt = 64
	systemCheckAt = 96
	checksumAt    = pageSize - sha256.Size

	secretSize = 32 // of the salt, a key and a key-check value
)

// HKDF info strings.
const (
	infoPageKey     = "mycelium:seal:v1:page-key"
	infoMasterCheck = "mycelium:seal:v1:master-check"
	infoSystemCheck = "mycelium:seal:v1:system-check"
)

// Keys open a sealed file. Both are checked; only Master seals pages.
type Keys struct{ Master, System [32]byte }

// header is one intact copy of a file's header.
type header [pageSize]byte

// newHeader returns a header for keys, with a fresh salt.
func newHeader(keys Keys) (*header, error) {
	h := new(header)
	copy(h[:], magic)
	binary.BigEndian.PutUint32(h[versionAt:], formatVersion)
	_, _ = rand.Read(h.field(saltAt)) // never fails
	master, system, err := h.checkValues(keys)
	if err != nil {
		return nil, err
	}
	copy(h.field(masterCheckAt), master)
	copy(h.field(systemCheckAt), system)
	sum := sha256.Sum256(h[:checksumAt])
	copy(h[checksumAt:], sum[:])
	return h, nil
}

func (h *header) field(at int) []byte { return h[at : at+secretSize] }

func (h *header) derive(key [32]byte, info string) ([]byte, error) {
	return hkdf.Key(sha256.New, key[:], h.field(saltAt), info, secretSize)
}

func (h *header) checkValues(keys Keys) (master, system []byte, err error) {
	if master, err = h.derive(keys.Master, infoMasterCheck); err != nil {
		return nil, nil, err
	}
	system, err = h.derive(keys.System, infoSystemCheck)
	return master, system, err
}

// unlock checks keys and returns the cipher for the file at path.
func (h *header) unlock(path string, keys Keys) (cipher.AEAD, error) {
	master, system, err := h.checkValues(keys)
	if err != nil {
		return nil, err
	}
	if subtle.ConstantTimeCompare(master, h.field(masterCheckAt)) != 1 {
		return nil, memory.Errorf(memory.BadKey,
			"wrong key for %s: supply the recovery key that it was sealed with; nothing was changed", path)
	}
	if subtle.ConstantTimeCompare(system, h.field(systemCheckAt)) != 1 {
		return nil, memory.Errorf(memory.BadKey,
			"wrong system key for %s: correct SYSTEM_KEY, or remove it so that it is derived from the recovery key; "+
				"nothing was changed", path)
	}
	key, err := h.derive(keys.Master, infoPageKey)
	if err != nil {
		return nil, err
	}
	defer clear(key)
	return newAEAD(key)
}

// head is the start of a file: headerSize bytes, or all of a shorter file.
type head []byte

func readHead(r io.ReaderAt) (head, error) {
	b := make([]byte, headerSize)
	n, err := r.ReadAt(b, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return b[:n], nil
}

// IsSealed reports whether r holds a sealed file whose header is intact.
func IsSealed(r io.ReaderAt) bool {
	b, _ := readHead(r) // nothing, if it cannot be read
	return b.intact() != nil
}

// block returns what there is of the header's i'th copy.
func (b head) block(i int) []byte {
	return b[min(i*pageSize, len(b)):min((i+1)*pageSize, len(b))]
}

// intact returns the first copy whose checksum holds, or nil.
func (b head) intact() *header {
	for i := range headerCopies {
		block := b.block(i)
		if len(block) < pageSize || !bytes.HasPrefix(block, []byte(magic)) {
			continue
		}
		if sum := sha256.Sum256(block[:checksumAt]); bytes.Equal(sum[:], block[checksumAt:]) {
			return (*header)(block)
		}
	}
	return nil
}

// state classifies the file. One that was emptied or zeroed counts as sealed,
// so that it is reported as damaged and not as somebody else's.
func (b head) state() State {
	switch {
	case bytes.HasPrefix(b, []byte(sqliteMagic)):
		return PlainSQLite
	case bytes.HasPrefix(b.block(0), []byte(magic)),
		bytes.HasPrefix(b.block(1), []byte(magic)),
		bytes.HasPrefix([]byte(magic), bytes.TrimRight(b, "\x00")):
		return Sealed
	}
	return Foreign
}

// parse returns the header of the file at path, or says why there is none.
func (b head) parse(path string) (*header, error) {
	switch b.state() {
	case Missing, Sealed:
	case PlainSQLite:
		return nil, memory.Errorf(memory.Unsupported,
			"%s is a plain SQLite database, not a sealed vault, and was left untouched: if it is a V1 vault, "+
				"move it aside and run `mycelium import` on it", path)
	case Foreign:
		return nil, memory.Errorf(memory.Unsupported,
			"%s is not a Mycelium vault, and was left untouched: check the path", path)
	}
	h := b.intact()
	if h == nil {
		return nil, memory.Errorf(memory.Damaged,
			"the vault is damaged: %s has no intact header; restore it from a backup", path)
	}
	if v := binary.BigEndian.Uint32(h[versionAt:]); v != formatVersion {
		return nil, memory.Errorf(memory.Unsupported,
			"%s is sealed in format %d and this release reads format %d: upgrade Mycelium", path, v, formatVersion)
	}
	return h, nil
}
