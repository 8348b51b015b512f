package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

// tries is how many requests in a row may bring a file no further.
const tries = 3

// download puts a verified file at path. Until then, its bytes gather in a
// file beside it, which outlives a failure.
func (c *client) download(ctx context.Context, m Manifest, name, path string, progress func(done int64)) error {
	if err := fsutil.PrivateDir(filepath.Dir(path)); err != nil {
		return err
	}
	part := path + ".part"
	for {
		file, err := os.OpenFile(part, os.O_RDWR|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		t := &transfer{client: c, revision: m.Revision, name: name, size: m.Files[name].Size, file: file,
			progress: progress}
		if t.done, err = file.Seek(0, io.SeekEnd); err != nil {
			return errors.Join(err, file.Close())
		}
		resumed := t.done > 0
		if err := errors.Join(t.complete(ctx), file.Sync(), file.Close()); err != nil {
			return err
		}
		if m.Files[name].matches(part) {
			break
		}
		if err := os.Remove(part); err != nil {
			return err
		}
		if !resumed { // otherwise the fault may lie in what was kept
			return memory.Errorf(memory.Damaged,
				"the %s of %s from %s does not match its SHA-256, and was discarded: try again, or check HF_ENDPOINT",
				name, c.name, c.shown)
		}
	}
	if err := os.Rename(part, path); err != nil {
		return err
	}
	return fsutil.SyncDir(filepath.Dir(path))
}

// A transfer appends the rest of a hub's file to a local one.
type transfer struct {
	*client
	revision, name string
	done, size     int64
	file           *os.File
	progress       func(done int64)
}

func (t *transfer) complete(ctx context.Context) error {
	t.progress(min(t.done, t.size))
	for failures, furthest := 0, t.done; t.done < t.size; {
		err := t.request(ctx)
		if t.done > furthest {
			failures, furthest = 0, t.done
		}
		if err == nil {
			break
		}
		_, limited := errors.AsType[rateLimited](err) // and already waited for
		if failures++; failures == tries || limited || memory.CodeOf(err) != memory.Unavailable {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Duration(failures) * retryPause):
		}
	}
	return nil
}

func (t *transfer) request(ctx context.Context) error {
	byteRange := ""
	if t.done > 0 {
		byteRange = fmt.Sprintf("bytes=%d-", t.done)
	}
	reply, err := t.ask(ctx, http.MethodGet, t.revision, t.name, byteRange)
	if err != nil {
		return err
	}
	defer reply.Body.Close() //nolint:errcheck // only read
	if reply.StatusCode != http.StatusPartialContent {
		t.done = 0 // the hub sends the whole file
	}
	_, err = io.Copy(t, io.LimitReader(reply.Body, t.size-t.done))
	return err
}

func (t *transfer) Write(p []byte) (int, error) {
	n, err := t.file.WriteAt(p, t.done)
	t.done += int64(n)
	t.progress(t.done)
	return n, err
}
