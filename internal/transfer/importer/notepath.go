package importer

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"os"
	"path"
	"path/filepath"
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

// noteRoots maps the first folder in the paths of an import's notes to that folder on disk.
type noteRoots map[string]string

// place returns where a file under root goes among notes. It keeps apart two
// folders of one name that are imported together.
func (roots noteRoots) place(root, file string) string {
	name := filepath.Base(root)
	if first, taken := roots[name]; !taken {
		roots[name] = root
	} else if first != root {
		name += "-" + Digest(6, root)
	}
	return name + "/" + filepath.ToSlash(strings.TrimPrefix(file, root))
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
		root, taken := in.roots[name]
		if name == "" || taken && root != strings.Join(segments[:i+1], string(filepath.Separator)) {
			continue
		}
		if path := notePath(strings.Join(segments[i:], "/")); path != own {
			paths = append(paths, path)
		}
	}
	return paths
}
