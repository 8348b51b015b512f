// Package frame tests the project's own rules: which package may import which,
// that generated pages are current, and that released interfaces stay.
package frame

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers lists the folders of internal, lowest first. A folder stands for all
// the packages under it that are not listed themselves. A package may import
// those of its own folder and of lower layers.
var layers = [][]string{
	{"serve/peer", "memory", "fsutil", "heap", "credentials", "note", "wishes"},
	{"health"},
	{"config", "store", "encoder", "transfer/extract", "serve/tool", "serve/reply", "serve/listener", "serve/quota"},
	{"mindscape", "transfer/importer", "transfer/v1"},
	{"store/vault", "transfer/formats", "serve/mcpserver"},
	{"search", "transfer"},
	{"service", "jobs"},
	{"serve", "bridge"},
	{"serve/toolset"},
	{"serve/portal"},
	{"admin"},
	{"app"},
	{"cli"},
}

// placeOf returns the listed folder that holds a package, and its layer, which is -1 if none does.
func placeOf(pkg string) (folder string, layer int) {
	for folder = pkg; folder != "."; folder = path.Dir(folder) {
		if layer = slices.IndexFunc(layers, func(l []string) bool { return slices.Contains(l, folder) }); layer >= 0 {
			return folder, layer
		}
	}
	return "", -1
}

func TestImportsPointDown(t *testing.T) {
	const internal = "../../internal/"
	checked := 0
	err := filepath.WalkDir(internal, func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		name = strings.TrimPrefix(filepath.ToSlash(name), internal)
		from, fromLayer := placeOf(path.Dir(name))
		if fromLayer < 0 {
			t.Errorf("internal/%s has no layer; add it to layers", name)
			return nil
		}
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "mycelium/")
			to, toLayer := placeOf(strings.TrimPrefix(imported, "internal/"))
			if !ours || to == from {
				continue
			}
			if checked++; toLayer < 0 || toLayer >= fromLayer {
				t.Errorf("internal/%s imports %s, which is not in a lower layer", name, imported)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}
