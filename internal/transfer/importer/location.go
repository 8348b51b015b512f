package importer

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"
)

// Folder returns the whole path of the folder that holds the file, with "/"
// between its parts. In a zip, it continues the zip's own path.
func (in *Input) Folder() string {
	return path.Dir(strings.ReplaceAll(filepath.ToSlash(cmp.Or(in.onDisk, in.Name)), `\`, "/"))
}
