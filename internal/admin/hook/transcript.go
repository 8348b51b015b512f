package hook

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

const (
	// stepSize is about how much of a transcript is stored at a time. A hook that runs out of time keeps the steps
	// that it finished.
	stepSize = 4 << 20
	// positionLife is how long the position in an idle transcript is kept.
	positionLife = 60 * 24 * time.Hour
)

// A lineReader returns the messages in some whole lines of a transcript. atStart says that they are its first.
type lineReader func(lines []byte, atStart bool) ([]memory.Message, error)

// readNewLines stores the lines that a transcript has gained since the last event. The position moves only after
// they are stored, so the next event makes up for a failure.
func (h Hook) readNewLines(ctx context.Context, path string, read lineReader) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // nothing has been said
	} else if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	saved := filepath.Join(h.StateDir, fmt.Sprintf("%.16x", sha256.Sum256([]byte(path))))
	offset := savedOffset(saved, file)
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return err
	}
	for rest := bufio.NewReader(file); ; {
		lines, err := wholeLines(rest)
		if err != nil || len(lines) == 0 {
			return err
		}
		messages, err := read(lines, offset == 0)
		if offset > 0 && len(messages) > 0 {
			messages[0].Title = "" // only a conversation's first message carries its title
		}
		if err = errors.Join(err, h.store(ctx, messages)); err != nil {
			return err
		}
		offset += int64(len(lines))
		if fsutil.PrivateDir(h.StateDir) == nil {
			_ = os.WriteFile(saved, []byte(position(file, offset)), 0o600) // without it, lines are only read again
		}
		if len(lines) < stepSize {
			return nil
		}
	}
}

// wholeLines reads one step. It leaves out a last line that is still being written.
func wholeLines(r *bufio.Reader) (lines []byte, err error) {
	for len(lines) < stepSize {
		line, err := r.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		lines = append(lines, line...)
	}
	return lines, nil
}

// position spells an offset with a checksum of the bytes before it, which shows whether the file was rewritten.
func position(file *os.File, offset int64) string {
	const checked = 4096
	sum := crc32.NewIEEE()
	_, _ = io.Copy(sum, io.NewSectionReader(file, max(0, offset-checked), min(offset, checked))) // a short read differs
	return fmt.Sprintf("%d %08x\n", offset, sum.Sum32())
}

// savedOffset returns how much of the file is stored already, or 0 if that is in doubt.
func savedOffset(saved string, file *os.File) (offset int64) {
	text, _ := os.ReadFile(saved) // a missing file fails the next test
	if _, err := fmt.Sscan(string(text), &offset); err != nil || offset < 0 || position(file, offset) != string(text) {
		return 0
	}
	return offset
}

// dropOldPositions is housekeeping, so it ignores errors.
func (h Hook) dropOldPositions() {
	entries, _ := os.ReadDir(h.StateDir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > positionLife {
			_ = os.Remove(filepath.Join(h.StateDir, entry.Name()))
		}
	}
}
