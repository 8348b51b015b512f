package media

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"mycelium/internal/bridge/queue"
	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

const (
	// block is what a file costs against the quota at least, so that tiny ones count.
	block = 4 << 10
	// maxLabel bounds the name and the type, which the sidecar keeps as given.
	maxLabel = 4 << 10
	// maxPerDay bounds a day's listing, which is held in memory.
	maxPerDay = 2000
)

// Save stores base64 text as a file, under a safe form of name. It never
// replaces a file, and a failure leaves nothing behind.
func (s *Store) Save(ctx context.Context, name, mimeType string, text []byte) (File, error) {
	staging := filepath.Join(s.dir, incoming)
	err := cmp.Or(memory.CheckSize("filename", len(name), maxLabel),
		memory.CheckSize("mime_type", len(mimeType), maxLabel), fsutil.PrivateDir(staging))
	if err != nil {
		return File{}, err
	}
	temp, err := os.CreateTemp(staging, "upload-")
	if err != nil {
		return File{}, err
	}
	defer func() { _ = os.Remove(temp.Name()) }() // already gone on success; Tidy gets what this misses
	digest := sha256.New()
	size, err := decode(io.MultiWriter(digest, temp), text)
	if err == nil {
		err = temp.Sync()
	}
	if err := cmp.Or(err, temp.Close(), ctx.Err()); err != nil {
		return File{}, err
	}
	now := time.Now().UTC().Truncate(time.Microsecond)
	return s.place(temp.Name(), File{Day: now.Format(time.DateOnly), Time: now, Meta: Meta{
		OriginalName: name, MIMEType: mimeType, Bytes: int64(size),
		Stored: now.Format(queue.TimeLayout), SHA256: hex.EncodeToString(digest.Sum(nil)),
	}})
}

// place moves a whole upload into its day's folder.
func (s *Store) place(temp string, file File) (File, error) {
	meta, err := json.MarshalIndent(file.Meta, "", "  ")
	if err != nil {
		return File{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	cost := max(file.Meta.Bytes, block) + max(int64(len(meta)), block)
	dir := filepath.Join(s.dir, file.Day)
	if err := cmp.Or(s.checkQuota(cost), checkRoom(dir)); err != nil {
		return File{}, err
	}
	if file.Path, err = reserve(dir, file.Meta.OriginalName, meta); err != nil {
		return File{}, err
	}
	if err = os.Rename(temp, file.Path); err == nil {
		err = fsutil.SyncDir(dir)
	}
	if err != nil {
		return File{}, errors.Join(err, Remove(file))
	}
	s.used += cost
	return file, nil
}

// reserve finds a free name, and claims it by writing its sidecar.
func reserve(dir, name string, meta []byte) (string, error) {
	if err := fsutil.PrivateDir(dir); err != nil {
		return "", err
	}
	stem, extension := safeName(name)
	for n, suffix := 1, ""; ; n++ {
		path := filepath.Join(dir, stem+suffix+extension)
		_, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			if err = fsutil.WriteNew(path+sidecar, meta); err == nil {
				return path, nil
			}
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		if suffix = "-" + strconv.Itoa(n); n > 100 {
			suffix = "-" + rand.Text()[:10]
		}
	}
}

// checkRoom refuses a file once a day's folder has its fill.
func checkRoom(dir string) error {
	entries, err := readDir(dir)
	files := slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return strings.HasSuffix(entry.Name(), sidecar)
	})
	if len(files) >= maxPerDay {
		return memory.Errorf(memory.Busy,
			"%d files were stored today, which is the limit; send it again after midnight UTC", maxPerDay)
	}
	return err
}

// checkQuota recounts now and then, and before refusing, since others delete files.
func (s *Store) checkQuota(cost int64) error {
	if time.Since(s.counted) > time.Minute || s.used+cost > s.quota {
		days, err := s.Days()
		if err != nil {
			return err
		}
		s.used, s.counted = 0, time.Now()
		for _, day := range days {
			entries, _ := os.ReadDir(filepath.Join(s.dir, day))
			for _, entry := range entries {
				if info, err := entry.Info(); err == nil {
					s.used += max(info.Size(), block)
				}
			}
		}
	}
	if s.used+cost > s.quota {
		return memory.Errorf(memory.TooLarge, "the media store has reached its quota of %s; "+
			"the owner must delete files or raise MUSE_MCP_MEDIA_QUOTA", humanize.IBytes(uint64(s.quota)))
	}
	return nil
}
