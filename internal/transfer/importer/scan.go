package importer

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mycelium/internal/memory"
)

// input is a recognised file, on disk or in a zip.
type input struct {
	name   string
	size   int64
	format *format
	open   func() (io.ReadCloser, error)
	// notePath is where the file would go among notes, with "/" between folders.
	notePath string
	// onDisk and roots are set for a note that is not in a zip.
	onDisk   string
	roots    noteRoots
	modified time.Time // zero if unknown
}

// scanner is the first pass: it finds the inputs and reports every other file.
type scanner struct {
	ctx    context.Context
	report *Report
	inputs []input
	seen   map[string]bool // real paths of folders, zips and inputs
	skip   func(string, fs.FileInfo) bool
	root   string // the folder that the paths of notes now start with
	roots  noteRoots
	zips   []io.Closer // held open for their inputs
}

func checkPaths(paths []string) error {
	if len(paths) == 0 {
		return memory.Errorf(memory.Invalid, "no path was given; name an export's zip, folder or file")
	}
	for _, path := range paths {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return memory.Errorf(memory.NotFound, "%s does not exist; check the path", printable(path))
		} else if err != nil {
			return memory.Errorf(memory.Invalid, "%s %s", printable(path), explain(err))
		}
	}
	return nil
}

func (s *scanner) close() {
	for _, z := range s.zips {
		release(z)
	}
}

// named scans a path that the person gave.
func (s *scanner) named(path string) {
	dir := absolute(path)
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	s.root = notesRoot(dir)
	s.path(path)
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// passedOver reports whether a folder holds a program's own files, such as
// .obsidian, .trash, or the tool output that Claude Code keeps by a transcript.
func passedOver(folder string) bool {
	return strings.HasPrefix(folder, ".") && strings.Trim(folder, ".") != "" || folder == "node_modules" || folder == "tool-results" || folder == "__MACOSX"
}

// path scans a file or a folder, following a link to it.
func (s *scanner) path(path string) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		s.fail(printable(path), explain(err))
	case info.IsDir():
		s.folder(path)
	case info.Mode().IsRegular():
		if s.skip == nil || !s.skip(path, info) {
			s.file(path, info)
		}
	default: // opening a pipe could block for ever
		s.report.ignore(printable(path), "is a pipe, socket or device, not a file")
	}
}

func (s *scanner) folder(dir string) {
	if !s.firstVisit(dir) {
		return
	}
	if isObsidianVault(dir) {
		defer func(outer string) { s.root = outer }(s.root)
		s.root = absolute(dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		s.fail(printable(dir), explain(err))
	}
	for _, entry := range entries {
		if s.ctx.Err() != nil {
			return
		}
		path := filepath.Join(dir, entry.Name())
		if entry.IsDir() && passedOver(entry.Name()) {
			s.report.ignore(printable(path), programFolder)
			continue
		}
		if entry.Type()&fs.ModeSymlink != 0 {
			if info, err := os.Stat(path); err != nil {
				s.report.ignore(printable(path), "is a link that leads nowhere")
				continue
			} else if info.IsDir() {
				s.report.ignore(printable(path), "is a link to a folder; name it to import it")
				continue
			}
		}
		s.path(path)
	}
}

func (s *scanner) file(path string, info fs.FileInfo) {
	size := info.Size()
	in := input{name: printable(path), size: size, modified: info.ModTime(), open: func() (io.ReadCloser, error) { return os.Open(path) }}
	found, ok := s.identify(in)
	if !ok || !s.firstVisit(path) {
		return
	}
	if in.format = found.format; !found.zip {
		if in.format.name == notes {
			in.onDisk, in.roots = absolute(path), s.roots
			in.notePath = s.roots.place(s.root, in.onDisk)
		}
		s.inputs = append(s.inputs, in)
		return
	}
	f, err := os.Open(path)
	if err != nil {
		s.fail(in.name, explain(err))
		return
	}
	before := len(s.inputs)
	s.zip(in.name, f, size, 1, new(expansionLimit(size)))
	if len(s.inputs) == before {
		release(f)
	} else {
		s.zips = append(s.zips, f)
	}
}

// identify reports whether in is an export or a zip, and notes why not.
func (s *scanner) identify(in input) (finding, bool) {
	r, err := in.open()
	if err != nil {
		s.fail(in.name, explain(err))
		return finding{}, false
	}
	defer release(r)
	found, err := recognise(in.name, r)
	switch {
	case err != nil:
		s.fail(in.name, explain(err))
	case found.reason != "":
		s.report.ignore(in.name, found.reason)
	default:
		return found, true
	}
	return finding{}, false
}

// firstVisit keeps a path that is reached twice from being read twice.
func (s *scanner) firstVisit(path string) bool {
	path = absolute(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	first := !s.seen[path]
	s.seen[path] = true
	return first
}

// fail reports a file that could not be looked into. It may have been part of
// the export, so it counts as damage and is not merely ignored.
func (s *scanner) fail(name, reason string) {
	if s.ctx.Err() == nil {
		s.report.add(FileReport{Name: name, Damage: &Note{Reason: reason}})
	}
}

// printable makes a file's name safe to show in a terminal.
func printable(name string) string {
	return strings.Map(func(r rune) rune {
		if memory.IsControl(r) {
			return '\ufffd'
		}
		return r
	}, name)
}
