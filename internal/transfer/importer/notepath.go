package importer

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"mycelium/internal/memory"
)

// notePath makes a document's path of a note's. A Mac spells accents in file
// names apart from their letters; other systems do not.
func notePath(name string) string {
	segments := []string{"notes"}
	for segment := range strings.SplitSeq(printable(norm.NFC.String(name)), "/") {
		if strings.Trim(segment, ". ") != "" {
			segments = append(segments, segment)
		}
	}
	joined := []rune(strings.Join(segments, "/"))
	if len(joined) > memory.MaxName {
		return string(joined[:memory.MaxName-20]) + "~" + digest(10, name)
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

// noteRoots is the folders on disk that an import's notes are named after, by name.
type noteRoots map[string]string

// place returns where a file under root goes among notes. It keeps apart two
// folders of one name that are imported together.
func (roots noteRoots) place(root, file string) string {
	name := filepath.Base(root)
	if first, taken := roots[name]; !taken {
		roots[name] = root
	} else if first != root {
		name += "-" + digest(6, root)
	}
	return name + "/" + filepath.ToSlash(strings.TrimPrefix(file, root))
}

// otherPaths returns the paths that a note gets when another of the folders
// above it is named, the outermost first.
func (in *input) otherPaths() (paths []string) {
	if in.format.name != notes {
		return nil
	}
	file := filepath.FromSlash(in.notePath)
	if in.onDisk != "" {
		file = in.onDisk
	}
	segments, own := strings.Split(file, string(filepath.Separator)), notePath(in.notePath)
	for i, name := range segments[:len(segments)-1] {
		// Where the name stands for another folder, the path is another file's.
		if root, taken := in.roots[name]; name == "" || taken && root != strings.Join(segments[:i+1], string(filepath.Separator)) {
			continue
		}
		if path := notePath(strings.Join(segments[i:], "/")); path != own {
			paths = append(paths, path)
		}
	}
	return paths
}
