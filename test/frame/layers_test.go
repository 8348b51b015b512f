// Package frame tests the project's own rules: which package may import which,
// that generated pages are current, and that released interfaces stay.
package frame

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers lists the folders of internal, lowest first. A package may import its
// own folder's packages and those of lower layers.
var layers = [][]string{
	{"memory", "fsutil", "samples"},
	{"health", "whole"},
	{"config", "keys", "sealedfs", "index", "encoder", "importer", "tool", "reply", "listener", "connect"},
	{"mindscape", "export", "v1"},
	{"vault", "mcpserver"},
	{"search", "rest", "public"},
	{"jobs", "bridge", "oauth"},
	{"toolset"},
	{"portal", "demo", "verify"},
	{"app"},
	{"cli"},
}

func layerOf(folder string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, folder) })
}

func TestImportsPointDown(t *testing.T) {
	const internal = "../../internal/"
	checked := 0
	err := filepath.WalkDir(internal, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		path = strings.TrimPrefix(filepath.ToSlash(path), internal)
		from, _, _ := strings.Cut(path, "/")
		if layerOf(from) < 0 {
			t.Errorf("internal/%s has no layer; add it to layers", from)
			return nil
		}
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "mycelium/")
			to, _, _ := strings.Cut(strings.TrimPrefix(imported, "internal/"), "/")
			if !ours || to == from {
				continue
			}
			if checked++; layerOf(to) < 0 || layerOf(to) >= layerOf(from) {
				t.Errorf("internal/%s imports %s, which is not in a lower layer", path, imported)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}
