// Package media keeps uploaded files in a folder for each UTC day, each beside
// a sidecar that describes it.
package media

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mycelium/internal/memory"
)

// MaxBytes is the size of the largest file, once decoded.
const MaxBytes = 25 << 20

const (
	sidecar  = ".meta.json"
	incoming = ".incoming" // holds uploads until they are whole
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
	dir   string
	quota int64

	mu      sync.Mutex
	used    int64
	counted time.Time
}

// New returns the store in dir, an absolute path, which holds at most quota
// bytes. Nothing is created until it is needed.
func New(dir string, quota int64) *Store {
	return &Store{dir: dir, quota: quota}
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
		if data, err := os.ReadFile(file.Path + sidecar); err == nil {
			_ = json.Unmarshal(data, &file.Meta) // a field of another type spoils only itself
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

// Open opens a file that [Store.List] shows, by its day and base name. Its name,
// type and content are an outsider's: never serve it as a page.
func (s *Store) Open(day, name string) (*os.File, File, error) {
	files, err := s.List(day)
	for _, file := range files {
		if filepath.Base(file.Path) == name {
			content, err := os.Open(file.Path)
			return content, file, err
		}
	}
	return nil, File{}, cmp.Or(err,
		memory.Errorf(memory.NotFound, "no file of that name was stored on that day; list the day's files"))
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
