package sealedfs

import (
	"bytes"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/ncruces/go-sqlite3"
)

// watchTemp gives the test a temporary folder of its own, and returns a check that
// files are open there, nameless and without the marker.
func watchTemp(t *testing.T) (wantSealed func()) {
	dir := t.TempDir()
	t.Setenv("SQLITE_TMPDIR", dir)
	return func() {
		t.Helper()
		if runtime.GOOS != "linux" {
			return // only Linux shows a file that has no name
		}
		descriptors, _ := filepath.Glob("/proc/self/fd/*")
		size := 0
		for _, fd := range descriptors {
			if target, _ := os.Readlink(fd); strings.HasPrefix(target, dir) {
				content := read(t, fd)
				if size += len(content); bytes.Contains(content, []byte(marker)) {
					t.Errorf("%s holds plain text", target)
				}
			}
		}
		if named, _ := os.ReadDir(dir); size == 0 || len(named) > 0 {
			t.Errorf("the open files hold %d bytes, and these have names: %v", size, named)
		}
	}
}

func TestTempFileReadsBackAndHoldsNoPlainText(t *testing.T) {
	wantSealed := watchTemp(t)
	temp, err := NewTempFile()
	check(t, err)
	defer func() { check(t, temp.Close()) }()
	parts := map[string]*io.SectionReader{}
	for _, n := range []int{0, 1, 300, 1000} {
		text := strings.Repeat(marker, n)
		parts[text], err = temp.Append(strings.NewReader(text))
		check(t, err)
	}
	for text, part := range parts {
		got, err := io.ReadAll(iotest.HalfReader(part))
		if check(t, err); string(got) != text {
			t.Errorf("%d bytes came back as %d others", len(text), len(got))
		}
	}
	wantSealed()
}

func TestAPlainCopyIsSealedAndLeavesTheOriginal(t *testing.T) {
	for name, c := range map[string]struct {
		sql, side string
	}{
		"commits in the WAL": {"PRAGMA journal_mode = WAL;" + createNotes + addNotes(100), "-wal"},
		"a hot journal": {
			createNotes + addNotes(100) + "PRAGMA cache_size = 1; BEGIN; " +
				"UPDATE notes SET body = upper(body)", "-journal",
		},
	} {
		t.Run(name, func(t *testing.T) {
			live, crashed := newPath(t), newPath(t)
			plain, err := sqlite3.Open(live)
			check(t, err)
			check(t, plain.Exec(c.sql))
			write(t, crashed, read(t, live))
			write(t, crashed+c.side, read(t, live+c.side))
			check(t, plain.Close())

			before, wantSealed := folder(t, crashed), watchTemp(t)
			copied, err := OpenPlainCopy(crashed)
			check(t, err)
			wantNotes(t, copied.Conn, 100)
			wantSealed()
			check(t, copied.Close())
			if !maps.Equal(before, folder(t, crashed)) {
				t.Error("the original's folder changed")
			}
		})
	}
}
