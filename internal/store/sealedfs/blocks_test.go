package sealedfs

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/ncruces/go-sqlite3/vfs"
)

func TestNoFileEverHoldsPlainText(t *testing.T) {
	f, d := onDisk(t, newPath(t))
	var written vfs.OpenFlag
	d.before = func(call diskCall) error {
		if call.op == "write" {
			written |= call.flags
		}
		for _, text := range []string{marker, "notes", sqliteMagic, "aaaaaaaaaaaa", string(make([]byte, 12))} {
			if bytes.Contains(call.data, []byte(text)) {
				t.Errorf("%q was written to a file with flags %#x", text, call.flags)
			}
		}
		return nil
	}
	c := connect(t, f)
	check(t, c.Exec("PRAGMA cache_size = 5; PRAGMA temp.cache_size = 5;"+createNotes+addNotes(5000)+`
		CREATE TEMP TABLE copy AS SELECT * FROM notes WHERE id < 1000;
		BEGIN; DELETE FROM copy; ROLLBACK;
		BEGIN; SAVEPOINT s; DELETE FROM notes WHERE id % 2; ROLLBACK TO s; COMMIT;
		SELECT count(DISTINCT body || id) FROM notes;
		CREATE INDEX sorted ON notes (body); DROP INDEX sorted;
		VACUUM;`))
	for name, content := range folder(t, f.Path()) {
		if bytes.Contains([]byte(content), []byte(marker)) {
			t.Errorf("%s holds plain text", name)
		}
	}
	check(t, c.Exec("PRAGMA journal_mode = DELETE; BEGIN; DELETE FROM notes WHERE id < 300; ROLLBACK"))
	wantNotes(t, c, 5000)
	if n := number(t, c, "SELECT count(*) FROM copy JOIN notes USING (id, body)"); n != 999 {
		t.Errorf("%d rows in the temp table", n)
	}
	const every = vfs.OPEN_MAIN_DB | vfs.OPEN_WAL | vfs.OPEN_MAIN_JOURNAL |
		vfs.OPEN_TEMP_DB | vfs.OPEN_TRANSIENT_DB | vfs.OPEN_TEMP_JOURNAL | vfs.OPEN_SUBJOURNAL
	if missed := every &^ written; missed != 0 {
		t.Errorf("files with flags %#x were never written", missed)
	}
}

// tempFile returns a real file that vanishes when the test ends.
func tempFile(t testing.TB) vfs.File {
	t.Helper()
	base, _, err := vfs.Find("os").Open("", vfs.OPEN_READWRITE|vfs.OPEN_CREATE|vfs.OPEN_DELETEONCLOSE)
	check(t, err)
	t.Cleanup(func() { check(t, base.Close()) })
	return base
}

func TestTempFileBehavesLikeAPlainOne(t *testing.T) {
	f, err := wrapTemp(tempFile(t))
	check(t, err)
	source := rand.NewChaCha8([32]byte{})
	rng := rand.New(source)
	var model []byte
	for range 3000 {
		off, p := rng.Int64N(8*pageSize), make([]byte, 1+rng.IntN(2*pageSize))
		if rng.IntN(3) == 0 {
			off -= off % pageSize
		}
		switch rng.IntN(7) {
		case 0:
			check(t, f.Truncate(off))
			model = apply(model, diskCall{op: "truncate", off: off})
		case 1, 2, 3:
			_, err := source.Read(p)
			check(t, errors.Join(err, writeRecord(f, p, off)))
			model = apply(model, diskCall{op: "write", off: off, data: p})
		default:
			want := model[min(int(off), len(model)):min(int(off)+len(p), len(model))]
			n, err := f.ReadAt(p, off)
			if !bytes.Equal(p[:n], want) || (n < len(p)) != errors.Is(err, io.EOF) {
				t.Fatalf("reading %d bytes at %d gave %d, %v", len(p), off, n, err)
			}
		}
		if size, err := f.Size(); size != int64(len(model)) || err != nil {
			t.Fatalf("size %d, %v, want %d", size, err, len(model))
		}
	}
}

func TestDamagedTempFileIsAnError(t *testing.T) {
	base := tempFile(t)
	f, err := wrapTemp(base)
	check(t, err)
	check(t, writeRecord(f, make([]byte, 3*pageSize), 0))
	check(t, writeRecord(base, make([]byte, 16), 100))
	if _, err := f.ReadAt(make([]byte, 8), 0); !errors.Is(err, errSeal) {
		t.Errorf("got %v", err)
	}
}
