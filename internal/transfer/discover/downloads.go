package discover

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"mycelium/internal/transfer/formats"
	"mycelium/internal/transfer/formats/rows"
	"mycelium/internal/transfer/importer"
)

// Downloads can hold anything, so the time for each entry, and for all of them, is bounded.
const (
	maxPerEntry  = 2 * time.Second
	maxDownloads = 15 * time.Second
)

// downloadsFolder returns the user's Downloads, if it exists. Linux desktops translate its name.
func downloadsFolder(in Folders) []string {
	for _, file := range under(in.Config, "user-dirs.dirs") {
		text, _ := os.ReadFile(file) // without it, the usual name is tried
		if match := regexp.MustCompile(`(?m)^XDG_DOWNLOAD_DIR="(.+)"`).FindSubmatch(text); match != nil {
			// Naming the home folder is how that file turns an entry off.
			path := filepath.Clean(strings.Replace(string(match[1]), "$HOME", in.Home, 1))
			if filepath.IsAbs(path) && path != filepath.Clean(in.Home) {
				return under(path, ".")
			}
		}
	}
	return under(in.Home, "Downloads")
}

// addExports lists the entries of a folder that are exports, or hold one.
func (r *Result) addExports(ctx context.Context, folder string) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		r.Unchecked = append(r.Unchecked, folder)
	}
	// Files are quick to check, so they go first.
	byKind := map[bool][]string{}
	for _, entry := range entries {
		unfinished := slices.Contains([]string{".crdownload", ".part", ".download"}, filepath.Ext(entry.Name()))
		if !unfinished && !strings.HasPrefix(entry.Name(), ".") {
			byKind[entry.IsDir()] = append(byKind[entry.IsDir()], filepath.Join(folder, entry.Name()))
		}
	}
	checking, cancel := context.WithTimeout(ctx, maxDownloads)
	defer cancel()
	for _, path := range append(byKind[false], byKind[true]...) {
		if kind, checked := firstExport(checking, path); kind != "" {
			r.add(ctx, kind, path)
		} else if !checked {
			r.Unchecked = append(r.Unchecked, path)
		}
	}
}

// firstExport returns the format of the first export at a path, or "" if there
// is none. It runs an import's search for files, and ends it at the first find.
func firstExport(ctx context.Context, path string) (kind string, checked bool) {
	ctx, stop := context.WithTimeout(ctx, maxPerEntry)
	defer stop()
	probes := slices.Clone(formats.All)
	for i, format := range formats.All {
		probes[i].Read = func(*importer.Input, *importer.Output) error { return nil }
		probes[i].Advise = nil
		probes[i].Recognise = func(s *importer.Sample) bool {
			recognised := format.Recognise(s)
			if recognised && kind == "" && isExport(&format) {
				kind = format.Name
				stop()
			}
			return recognised
		}
	}
	_, _ = probes.Read(ctx, []string{path}, nil, importer.Options{AllowNothing: true}) // a fault means no export
	return kind, ctx.Err() == nil
}

// isExport leaves out documents, notes and tables, which Downloads is full of.
func isExport(format *importer.Format) bool {
	isTable := slices.ContainsFunc(rows.Formats, func(f importer.Format) bool { return f.Name == format.Name })
	return !format.NamedByPath && !format.IsCompanion() && !isTable
}
