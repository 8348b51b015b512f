package vault

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/sealedfs"
)

func TestReadersThatOverlapDoNotLetTheLogGrow(t *testing.T) {
	path := newPath(t)
	v, other := open(t, path), open(t, path)
	ctx, stop := context.WithCancel(t.Context())
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			for ctx.Err() == nil {
				_ = other.Read(ctx, memory.Owner, func(*Reader) error { time.Sleep(70 * time.Millisecond); return nil })
			}
		})
		time.Sleep(20 * time.Millisecond)
	}
	var largest int64
	for written := 0; written < 3*logLimit; written += partSize {
		write(t, v, func(w *Writer) { w.exec("REPLACE INTO map_members VALUES (1, randomblob(?))", partSize) })
		largest = max(largest, v.file.LogSize())
	}
	stop()
	if readers.Wait(); largest > 2*logLimit {
		t.Errorf("the log reached %d MiB", largest>>20)
	}
}

func TestFreedSpaceStaysOutOfCopiesAndCanBeGivenBack(t *testing.T) {
	path := newPath(t)
	v := open(t, path)
	write(t, v, func(w *Writer) { addFiller(t, w, 1) })
	const upload = 6 * partSize
	cut := io.MultiReader(bytes.NewReader(make([]byte, upload)), iotest.ErrReader(errors.New("cut off")))
	if _, _, err := v.Upload(t.Context(), memory.Owner, "", "", cut, false); err == nil {
		t.Fatal("a cut upload was taken")
	}
	size := func(path string) int64 {
		info, err := os.Stat(path)
		ok(t, err)
		return info.Size()
	}
	backup := filepath.Join(t.TempDir(), "copy")
	ok(t, v.file.Copy(t.Context(), backup, sealedfs.CopyOptions{}))
	done, err := v.Compact(t.Context())
	if ok(t, err); !done || size(backup) > upload/4 || size(path)+v.file.LogSize() > upload/4 {
		t.Errorf("the copy takes %d bytes, and the vault %d", size(backup), size(path))
	}
	for _, path := range []string{path, backup} {
		if found := problems(t, path); found != nil || count(t, open(t, path), memory.KindMessage) != 150 {
			t.Error(found)
		}
	}
}
