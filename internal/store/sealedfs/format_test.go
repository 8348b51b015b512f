package sealedfs

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"slices"
	"testing"

	"github.com/ncruces/go-sqlite3"
)

// The reader in this file follows docs/sealing.md, and shares no code or
// constant with the package. If it fails, the format has changed.

func hkdfByTheBook(key, salt []byte, info string) []byte {
	extract := hmac.New(sha256.New, salt)
	extract.Write(key)
	expand := hmac.New(sha256.New, extract.Sum(nil))
	expand.Write([]byte(info + "\x01"))
	return expand.Sum(nil)
}

// openerByTheBook checks db's header and returns a function that opens records.
func openerByTheBook(t *testing.T, db []byte) func(record []byte, kind byte, number int) []byte {
	t.Helper()
	salt := db[32:64]
	want := slices.Concat([]byte("Mycelium sealed\x00\x00\x00\x00\x01"), make([]byte, 12), salt,
		hkdfByTheBook(testKeys.Master[:], salt, "mycelium:seal:v1:master-check"),
		hkdfByTheBook(testKeys.System[:], salt, "mycelium:seal:v1:system-check"),
		make([]byte, 3936))
	sum := sha256.Sum256(want)
	if !bytes.Equal(db[:8192], slices.Concat(want, sum[:], want, sum[:])) {
		t.Fatal("the header is not as documented")
	}
	block, err := aes.NewCipher(hkdfByTheBook(testKeys.Master[:], salt, "mycelium:seal:v1:page-key"))
	check(t, err)
	gcm, err := cipher.NewGCM(block)
	check(t, err)
	return func(record []byte, kind byte, number int) []byte {
		plain, err := gcm.Open(nil, record[:12], record[12:], binary.BigEndian.AppendUint64([]byte{kind},
			uint64(number)))
		check(t, err)
		return plain
	}
}

func readDatabaseByTheBook(t *testing.T, db []byte) (plain []byte) {
	open := openerByTheBook(t, db)
	for n := 1; (n+2)*4096 <= len(db); n++ {
		plain = append(plain, open(db[(n+1)*4096:][:4096], 'D', n)...)
		plain = append(plain, make([]byte, 28)...)
	}
	return plain
}

func readWALByTheBook(t *testing.T, db, wal []byte) []byte {
	open := openerByTheBook(t, db)
	plain := open(wal[:60], 'W', 0)
	for k := 1; 60+k*4176 <= len(wal); k++ {
		frame := wal[60+(k-1)*4176:][:4176]
		plain = append(plain, open(frame[:52], 'F', k)...)
		plain = append(plain, open(frame[52:], 'P', k)...)
	}
	return plain
}

func readJournalByTheBook(t *testing.T, db, journal []byte) (plain []byte) {
	open := openerByTheBook(t, db)
	for k := 1; k*540 <= len(journal); k++ {
		plain = append(plain, open(journal[(k-1)*540:][:540], 'J', k)...)
	}
	return plain
}

// wantPlainNotes has unsealed SQLite recover a database and its side file.
func wantPlainNotes(t *testing.T, db []byte, suffix string, side []byte, want int64) {
	t.Helper()
	path := newPath(t)
	write(t, path, db)
	write(t, path+suffix, side)
	c, err := sqlite3.Open(path)
	check(t, err)
	wantNotes(t, c, want)
	check(t, c.Close())
}

func TestIndependentReaderOpensDatabaseAndWAL(t *testing.T) {
	f := open(t, closedVault(t, 40))
	check(t, connect(t, f).Exec(addNotes(25)))
	db := read(t, f.Path())
	wantPlainNotes(t, readDatabaseByTheBook(t, db), "-wal", nil, 40)
	wantPlainNotes(t, readDatabaseByTheBook(t, db), "-wal", readWALByTheBook(t, db, read(t, f.Path()+"-wal")), 65)
}

func TestIndependentReaderOpensJournal(t *testing.T) {
	f, c := withNotes(t, 200)
	check(t, c.Exec("PRAGMA journal_mode = DELETE; PRAGMA cache_size = 3; BEGIN; UPDATE notes SET body = upper(body)"))
	db := read(t, f.Path())
	plain := readDatabaseByTheBook(t, db)
	if !bytes.Contains(plain, bytes.ToUpper([]byte(marker))) {
		t.Fatal("nothing needs rolling back")
	}
	wantPlainNotes(t, plain, "-journal", readJournalByTheBook(t, db, read(t, f.Path()+"-journal")), 200)
}

func TestDocumentedVectors(t *testing.T) {
	var keys Keys
	h := new(header)
	for i := range byte(32) {
		keys.Master[i], keys.System[i], h[saltAt+i] = i, 0x20+i, 0x40+i
	}
	master, system, err := h.checkValues(keys)
	pageKey, keyErr := h.derive(keys.Master, infoPageKey)
	check(t, errors.Join(err, keyErr))
	doc := read(t, "../../../docs/sealing.md")
	for _, value := range [][]byte{master, system, pageKey} {
		if !bytes.Contains(doc, []byte(hex.EncodeToString(value))) {
			t.Errorf("the documentation lacks %x", value)
		}
	}
}

func TestDocumentedPageOffsets(t *testing.T) {
	for n, block := range map[int64]int64{1: 2, 262142: 262143, 262143: 262145, 262144: 262146, 262146: 262147} {
		if got := pageOffset(n); got != block*4096 {
			t.Errorf("page %d is in block %d, want %d", n, got/4096, block)
		}
	}
}

// The files in testdata were left by a crash in format 1, with 20 notes in the
// database and 10 more in the WAL. They must open for ever: never regenerate them.
func TestFormatOneStillOpens(t *testing.T) {
	path := newPath(t)
	write(t, path, read(t, "testdata/format1.sealed"))
	write(t, path+"-wal", read(t, "testdata/format1.sealed-wal"))
	f := open(t, path)
	c := connect(t, f)
	wantNotes(t, c, 30)
	wantSound(t, f, c)
}
