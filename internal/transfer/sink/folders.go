package sink

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// Folder implements [importer.Archive]. A folder keeps its name in the vault when it is moved, renamed
// or copied, which is told by its notes. Another folder of the same name gets the second choice.
func (s *sink) Folder(dir string, names [2]string, sample func() []memory.Document) (name string, err error) {
	name, known := s.folders[dir]
	if !known {
		err = s.vault.Read(s.ctx, memory.Owner, func(r *vault.Reader) error {
			name = s.chooseFolder(r, dir, names, sync.OnceValue(sample))
			return nil
		})
	}
	s.folders[dir] = name
	if !known || !s.run.Via.Automatic() {
		s.current.folders = append(s.current.folders, memory.Remembered{Name: dir, Value: name})
	}
	return name, err
}

func (s *sink) chooseFolder(r *vault.Reader, dir string, names [2]string, sample func() []memory.Document) string {
	for _, other := range slices.Sorted(maps.Keys(s.folders)) {
		name, sameName, gone := s.folders[other], filepath.Base(other) == filepath.Base(dir), isGone(other, dir)
		if !sameName && !gone {
			continue
		}
		l := r.CompareFolder(name, sample())
		if 2*l.Same > len(sample()) || sameName && gone && l.Same+l.Alike >= max(1, l.Different) {
			return name
		}
	}
	if slices.Contains(slices.Collect(maps.Values(s.folders)), names[0]) {
		return names[1]
	}
	// Notes may be there from a zip, or from a release that did not record folders.
	if len(r.Documents(memory.NotesFolder+names[1]+"/")) > 0 {
		return names[1]
	} else if len(r.Documents(memory.NotesFolder+names[0]+"/")) > 0 {
		if l := r.CompareFolder(names[0], sample()); l.Same+l.Alike == 0 && l.Different > 0 {
			return names[1]
		}
	}
	return names[0]
}

// elsewhere starts the path of a file on another machine.
const elsewhere = "client:"

// isGone reports whether nothing is at the path old any more, or it has become another spelling of now.
// That cannot be told of another machine's files.
func isGone(old, now string) bool {
	if strings.HasPrefix(old, elsewhere) || strings.HasPrefix(now, elsewhere) {
		return false
	}
	was, err := os.Lstat(old)
	if err != nil || !strings.EqualFold(old, now) {
		return errors.Is(err, fs.ErrNotExist)
	}
	is, err := os.Lstat(now)
	return err == nil && os.SameFile(was, is)
}
