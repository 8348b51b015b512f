package sealedfs

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"mycelium/internal/memory"
)

var (
	testKeys  = Keys{Master: [32]byte{1, 2, 3}, System: [32]byte{4, 5, 6}}
	otherKeys = Keys{Master: [32]byte{7}, System: [32]byte{8}}
)

// marker is in every test row, and must be in no file.
const marker = "the-heron-waits"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCode(t testing.TB, err error, code memory.Code) {
	t.Helper()
	if got := memory.CodeOf(err); got != code {
		t.Fatalf("got %q (%v), want %q", got, err, code)
	}
}

func newPath(t testing.TB) string { return filepath.Join(t.TempDir(), "vault.db") }

func open(t testing.TB, path string) *File {
	t.Helper()
	f, err := Open(path, testKeys, true)
	check(t, err)
	t.Cleanup(func() { check(t, f.Close()) })
	return f
}

func connect(t testing.TB, f *File) *sqlite3.Conn {
	t.Helper()
	c, err := f.Connect()
	check(t, err)
	t.Cleanup(func() { check(t, c.Close()) })
	return c
}

func number(t testing.TB, c *sqlite3.Conn, sql string) int64 {
	t.Helper()
	n, err := queryInt(c, sql)
	check(t, err)
	return n
}

const (
	createNotes = `CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, body TEXT);`
	// noteBody follows from a row's id. Every 16th needs an overflow page.
	noteBody = `'` + marker + `-' || id || printf('%.*c', iif(id % 16, 200, 5000), char(97 + id % 26))`
)

// addNotes returns a statement that appends n rows.
func addNotes(n int) string {
	return fmt.Sprintf(`WITH RECURSIVE last(n) AS MATERIALIZED (SELECT coalesce(max(id), 0) FROM notes),
		ids(id) AS (SELECT n + 1 FROM last UNION ALL SELECT id + 1 FROM ids, last WHERE id < n + %d)
		INSERT INTO notes SELECT id, %s FROM ids;`, n, noteBody)
}

// countNotes reads every row. It fails the test if SQLite gives a wrong one
// without an error.
func countNotes(t testing.TB, c *sqlite3.Conn) (int64, error) {
	t.Helper()
	n, err := queryInt(c,
		`SELECT iif(count(*) = coalesce(max(id), 0)
			AND count(*) = total(body = `+noteBody+`), count(*), -1) FROM notes`)
	if err == nil && n < 0 {
		t.Fatal("wrong rows and no error")
	}
	return n, Explain(err)
}

func wantNotes(t testing.TB, c *sqlite3.Conn, want int64) {
	t.Helper()
	n, err := countNotes(t, c)
	check(t, err)
	if n != want {
		t.Fatalf("%d notes, want %d", n, want)
	}
}

// wantSound runs SQLite's check and the seal's.
func wantSound(t testing.TB, f *File, c *sqlite3.Conn) {
	t.Helper()
	check(t, c.Exec("BEGIN IMMEDIATE"))
	if number(t, c, `SELECT integrity_check = 'ok' FROM pragma_integrity_check`) != 1 {
		t.Fatal("integrity_check failed")
	}
	check(t, f.Pages(func(p Page) error { return p.Err }))
	check(t, c.Exec("ROLLBACK"))
}

// withNotes returns a new vault holding n rows, all still in the WAL.
func withNotes(t testing.TB, n int) (*File, *sqlite3.Conn) {
	t.Helper()
	f := open(t, newPath(t))
	c := connect(t, f)
	check(t, c.Exec(createNotes+addNotes(n)))
	return f, c
}

// closedVault returns the path of a vault of n rows that nobody has open.
func closedVault(t testing.TB, n int) string {
	t.Helper()
	f, c := withNotes(t, n)
	check(t, c.Close())
	return f.Path()
}

// crashedCopy returns the path of what a crash would leave of f now.
func crashedCopy(t testing.TB, f *File) string {
	t.Helper()
	path := newPath(t)
	write(t, path, read(t, f.Path()))
	write(t, path+"-wal", read(t, f.Path()+"-wal"))
	return path
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	b, err := os.ReadFile(path)
	check(t, err)
	return b
}

func write(t testing.TB, path string, b []byte) {
	t.Helper()
	check(t, os.WriteFile(path, b, fileMode))
}

// flip inverts one bit of a file in place.
func flip(t testing.TB, path string, off int64, bit int) {
	t.Helper()
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	check(t, err)
	var b [1]byte
	check(t, readRecord(f, b[:], off))
	b[0] ^= 1 << bit
	check(t, writeRecord(f, b[:], off))
	check(t, f.Close())
}

// folder returns the content of each file beside path.
func folder(t testing.TB, path string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(filepath.Dir(path))
	check(t, err)
	files := map[string]string{}
	for _, e := range entries {
		files[e.Name()] = string(read(t, filepath.Join(filepath.Dir(path), e.Name())))
	}
	return files
}

// copiesOf counts text in every decrypted page and frame.
func copiesOf(t testing.TB, f *File, text string) (n int) {
	t.Helper()
	check(t, f.Pages(func(p Page) error {
		n += bytes.Count(p.Data, []byte(text))
		return p.Err
	}))
	return n
}

// damaged returns what Pages reports as damaged.
func damaged(t testing.TB, f *File) (pages []Page) {
	t.Helper()
	check(t, f.Pages(func(p Page) error {
		if p.Err != nil {
			wantCode(t, p.Err, memory.Damaged)
			pages = append(pages, p)
		}
		return nil
	}))
	return pages
}
