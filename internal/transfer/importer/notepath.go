package importer

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"mycelium/internal/memory"
)

var lowerBase32 = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567")

// Digest returns n characters of a hash of the fields. Stored ids and paths are
// made with it, so its result must never change.
func Digest(n int, fields ...string) string {
	var joined []byte
	for _, f := range fields {
		joined = fmt.Appendf(joined, "%d:%s", len(f), f)
	}
	sum := sha256.Sum256(joined)
	return lowerBase32.EncodeToString(sum[:])[:n]
}

// DocumentPath returns where the file is stored, if its format is [Format.NamedByPath].
func (in *Input) DocumentPath() string { return notePath(in.path) }

// DocumentTitle returns the file's name without its folders and extension.
func (in *Input) DocumentTitle() string {
	return strings.TrimSuffix(path.Base(in.path), path.Ext(in.path))
}

// notePath turns a file's path into a document's. It composes accents, which a
// Mac keeps apart from their letters, so that all systems give the same path.
func notePath(name string) string {
	segments := []string{"notes"}
	for segment := range strings.SplitSeq(printable(norm.NFC.String(name)), "/") {
		if strings.Trim(segment, ". ") != "" {
			segments = append(segments, segment)
		}
	}
	joined := []rune(strings.Join(segments, "/"))
	if len(joined) > memory.MaxName {
		return string(joined[:memory.MaxName-20]) + "~" + Digest(10, name)
	}
	return string(joined)
}

// notesRoot returns the folder that the paths of the notes in dir start with:
// the Obsidian vault that holds dir, or else dir itself.
func notesRoot(dir string) string {
	for above := dir; ; above = filepath.Dir(above) {
		if isObsidianVault(above) {
			return above
		}
		if above == filepath.Dir(above) {
			return dir
		}
	}
}

func isObsidianVault(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".obsidian"))
	return err == nil && info.IsDir()
}

// noteRoots holds, for the first folder in the paths of notes, the folders on disk that it stands for.
type noteRoots map[string][]string

// placeNotes gives each note on disk its path, which starts with the name of its root.
func (s *scanner) placeNotes(sink Sink) error {
	for dir, name := range s.opts.Folders {
		s.roots[name] = append(s.roots[name], dir)
	}
	var roots []string
	notes := map[string][]*Input{}
	for _, in := range s.inputs {
		if in.root != "" {
			if notes[in.root] == nil {
				roots = append(roots, in.root)
			}
			notes[in.root] = append(notes[in.root], in)
			in.path = filepath.ToSlash(strings.TrimPrefix(filepath.Join(filepath.Dir(in.onDisk), in.path), in.root))
		}
	}
	for _, root := range roots {
		dir, name := resolved(root), filepath.Base(root)
		names := [2]string{name, name + "-" + Digest(6, root)}
		archive, remembers := sink.(Archive)
		if remembers {
			for i := range names {
				names[i] = cmp.Or(strings.TrimPrefix(notePath(names[i])+"/", memory.NotesFolder), "root/")
				names[i] = strings.TrimSuffix(names[i], "/")
			}
			var err error
			if name, err = archive.Folder(dir, names, func() []memory.Document {
				return s.sample(notes[root])
			}); err != nil {
				return err
			}
		} else if s.roots[name] != nil {
			name = names[1]
		}
		s.roots[name] = append(s.roots[name], dir, root)
		for _, in := range notes[root] {
			in.path, in.noteFile = name+"/"+in.path, filepath.Join(dir, strings.TrimPrefix(in.onDisk, root))
		}
	}
	return nil
}

// sample reads a few of a folder's notes that are not empty, before they have been placed.
func (s *scanner) sample(notes []*Input) []memory.Document {
	const size = 24
	var found sampleSink
	for i := 0; i < len(notes); i += 1 + len(notes)/size {
		_, _ = notes[i].read(&found, &s.opts) // the real pass reports whatever is wrong
	}
	return found.documents
}

// sampleSink collects notes, which is all that a format named by path gives.
type sampleSink struct {
	Sink
	documents []memory.Document
}

func (s *sampleSink) Document(d memory.Document, _ []string) error {
	if d.Path = strings.TrimPrefix(d.Path, memory.NotesFolder); strings.TrimSpace(d.Content) != "" {
		s.documents = append(s.documents, d)
	}
	return nil
}

// resolved returns a path without links, or else as it is.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// otherPaths returns the paths that a note gets when another of the folders
// above it is named, the outermost first.
func (in *Input) otherPaths() (paths []string) {
	if !in.format.NamedByPath {
		return nil
	}
	file := filepath.FromSlash(in.path)
	if in.onDisk != "" {
		file = in.onDisk
	}
	segments, own := strings.Split(file, string(filepath.Separator)), notePath(in.path)
	for i, name := range segments[:len(segments)-1] {
		// If this name already stands for another folder, the path belongs to another file.
		dirs, taken := in.roots[name]
		if dir := strings.Join(segments[:i+1], string(filepath.Separator)); name == "" ||
			taken && !slices.Contains(dirs, dir) && !slices.Contains(dirs, resolved(dir)) {
			continue
		}
		if path := notePath(strings.Join(segments[i:], "/")); path != own {
			paths = append(paths, path)
		}
	}
	return paths
}
