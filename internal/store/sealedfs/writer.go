package sealedfs

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// The lock file names the process that last began a write, since SQLite's own
// locks do not. The record lies past the byte that Windows locks.
const (
	writerOffset = 8
	writerSize   = 48
)

// Writer is a process that writes to a file.
type Writer struct {
	PID     int
	Command string
	// Suspended is known only on Linux.
	Suspended bool
}

// NoteWriter records that this process, running command, now holds the write lock.
func (f *File) NoteWriter(command string) {
	if lock, err := os.OpenFile(f.vfs.path+lockSuffix, os.O_WRONLY, 0); err == nil {
		record := fmt.Appendf(nil, "%-*.*s", writerSize, writerSize, fmt.Sprint(os.Getpid(), " ", command))
		_, _ = lock.WriteAt(record, writerOffset) // without it, an error only says less
		_ = lock.Close()
	}
}

// LastWriter returns the process that last began a write. Its PID is 0 if that is not known.
func (f *File) LastWriter() (w Writer) {
	if lock, err := os.Open(f.vfs.path + lockSuffix); err == nil {
		record := make([]byte, writerSize)
		n, _ := lock.ReadAt(record, writerOffset)
		_, _ = fmt.Sscan(string(record[:n]), &w.PID, &w.Command)
		_ = lock.Close()
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", w.PID))
	w.Suspended = bytes.Contains(status, []byte("\nState:\tT"))
	return w
}

// LogSize returns the size in bytes of the write-ahead log.
func (f *File) LogSize() int64 {
	info, err := os.Stat(f.vfs.path + "-wal")
	if err != nil {
		return 0
	}
	return info.Size()
}

// EmptyLog is a brief [Scrub] that keeps other writers out for about wait, so
// that readers which overlap one another without end cannot starve it.
func EmptyLog(c *sqlite3.Conn, wait time.Duration) (done bool, err error) {
	once, cancel := context.WithCancel(context.Background())
	cancel()
	// A checkpoint goes on waiting for a reader's slot that newer readers have since
	// taken over. Only a new attempt sees that they are not in its way.
	for _, patience := range []time.Duration{wait / 4, wait / 4, wait} {
		if done, err = scrubWaiting(once, c, patience); done || err != nil {
			break
		}
	}
	return done, err
}
