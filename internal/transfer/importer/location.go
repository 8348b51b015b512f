package importer

import (
	"cmp"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Folder returns the whole path of the folder that holds the file, with "/"
// between its parts. In a zip, it continues the zip's own path.
func (in *Input) Folder() string {
	return path.Dir(strings.ReplaceAll(filepath.ToSlash(cmp.Or(in.onDisk, in.Name)), `\`, "/"))
}

// Nearby yields, in any order, the text of each file that matches a [path.Match]
// pattern under a folder such as "../..". Each is closed when the next comes.
func (in *Input) Nearby(folder, pattern string) iter.Seq[io.Reader] {
	return func(yield func(io.Reader) bool) {
		var files []*Input
		above := strings.TrimPrefix(path.Join(path.Dir(in.path), folder)+"/", "./")
		for name, other := range in.group {
			rest, under := strings.CutPrefix(name, above)
			if matches, _ := path.Match(pattern, rest); under && matches { // a bad pattern matches nothing
				files = append(files, other)
			}
		}
		if in.onDisk != "" {
			dir := filepath.Join(filepath.Dir(in.onDisk), filepath.FromSlash(folder))
			names, _ := fs.Glob(os.DirFS(dir), pattern) // likewise
			for _, name := range names {
				name = filepath.Join(dir, filepath.FromSlash(name))
				if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
					files = append(files, &Input{open: fileOpener(name)})
				}
			}
		}
		for _, file := range files {
			other := Input{ctx: in.ctx, open: file.open}
			more := yield(other.Preview())
			if other.close(); !more {
				return
			}
		}
	}
}
