// Package media keeps uploaded files in a folder for each UTC day, each beside
// a sidecar that describes it.
package media

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

// MaxBytes is the size of the largest file, once decoded.
const MaxBytes = 25 << 20

const (
	sidecar    = ".meta.json"
	incoming   = ".incoming" // holds uploads until they are whole
	maxUploads = 32
	// block is what a file costs against the quota at least, so that tiny ones count.
	block = 4 << 10
)

// Meta is the content of a sidecar.
type Meta struct {
	OriginalName string `json:"original_filename"`
	MIMEType     string `json:"mime_type"`
	Bytes        int64  `json:"bytes"`
	Stored       string `json:"stored_at_utc"`
	SHA256       string `json:"sha256"`
}

// File is a stored file.
type File struct {
	Path string
	Day  string
	Time time.Time
	Meta Meta
}

// Store is a folder of media.
type Store struct {
	dir     string
	quota   int64
	uploads chan struct{}

	mu      sync.Mutex
	used    int64
	counted time.Time
}

// New returns the store in dir, an absolute path, which holds at most quota
// bytes. Nothing is created until it is needed.
func New(dir string, quota int64) *Store {
	return &Store{dir: dir, quota: quota, uploads: make(chan struct{}, maxUploads)}
}

// Save stores a finished upload under a safe form of name. It never replaces a
// file, and a failure leaves nothing behind.
func (s *Store) Save(u *Upload, name, mimeType string) (File, error) {
	if err := u.finish(); err != nil {
		return File{}, err
	}
	now := time.Now().UTC()
	file := File{Day: now.Format(time.DateOnly), Time: now, Meta: Meta{
		name, mimeType, int64(u.size), now.Format("2006-01-02T15:04:05.000000-07:00"), hex.EncodeToString(u.digest.Sum(nil)),
	}}
	meta, err := json.MarshalIndent(file.Meta, "", "  ")
	if err != nil {
		return File{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	cost := max(file.Meta.Bytes, block) + block
	if err := s.checkQuota(cost); err != nil {
		return File{}, err
	}
	dir := filepath.Join(s.dir, file.Day)
	if file.Path, err = reserve(dir, name, meta); err != nil {
		return File{}, err
	}
	if err = os.Rename(u.file.Name(), file.Path); err == nil {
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
		return memory.Errorf(memory.TooLarge, "the media store has reached its quota of %s; the owner must delete files or raise the quota", humanize.IBytes(uint64(s.quota)))
	}
	return nil
}

// Days returns the dates that have a folder.
func (s *Store) Days() ([]string, error) {
	entries, err := readDir(s.dir)
	var days []string
	for _, entry := range entries {
		if isDay(entry.Name()) {
			days = append(days, entry.Name())
		}
	}
	return days, err
}

func isDay(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

// List returns a day's files, newest first. One without a sidecar has only its
// size in Meta, and the time it was last changed.
func (s *Store) List(day string) ([]File, error) {
	if !isDay(day) {
		return nil, memory.Errorf(memory.Invalid, "date is not a valid date; write it as YYYY-MM-DD")
	}
	entries, err := readDir(filepath.Join(s.dir, day))
	var files []File
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, ".") || strings.HasSuffix(name, sidecar) {
			continue
		}
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		file := File{Path: filepath.Join(s.dir, day, name), Day: day, Time: info.ModTime().UTC()}
		if data, err := os.ReadFile(file.Path + sidecar); err == nil && json.Unmarshal(data, &file.Meta) == nil {
			if stored, err := time.Parse(time.RFC3339, file.Meta.Stored); err == nil {
				file.Time = stored.UTC()
			}
		}
		file.Meta.Bytes = info.Size()
		files = append(files, file)
	}
	slices.SortStableFunc(files, func(a, b File) int { return b.Time.Compare(a.Time) })
	return files, err
}

// Remove deletes a file and its sidecar.
func Remove(file File) error {
	for _, path := range []string{file.Path, file.Path + sidecar} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Tidy deletes the uploads that a killed process left, if untouched since cutoff.
func (s *Store) Tidy(cutoff time.Time) error {
	entries, err := readDir(filepath.Join(s.dir, incoming))
	for _, entry := range entries {
		if info, statErr := entry.Info(); statErr == nil && info.ModTime().Before(cutoff) {
			err = errors.Join(err, os.Remove(filepath.Join(s.dir, incoming, entry.Name())))
		}
	}
	return err
}

// readDir takes a missing folder as empty.
func readDir(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}
