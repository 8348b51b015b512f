package importer

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// scanner is the first pass: it finds the inputs and reports every other file.
type scanner struct {
	ctx     context.Context
	formats Formats
	opts    Options
	report  Report
	inputs  []*Input
	seen    map[string]bool // the real paths of the folders and files visited
	root    string          // the folder that the paths of notes now start with
	roots   noteRoots
	zips    []*Input // held open for the inputs inside them
}

func newScanner(ctx context.Context, formats Formats, opts Options) *scanner {
	return &scanner{ctx: ctx, formats: formats, opts: opts, seen: map[string]bool{}, roots: noteRoots{}}
}

func checkPaths(paths []string) error {
	if len(paths) == 0 {
		return memory.Errorf(memory.Invalid, "no path was given; name an export's zip, folder or file")
	}
	for _, path := range paths {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return memory.Errorf(memory.NotFound, "%s does not exist; check the path", printable(path))
		} else if err != nil {
			return memory.Errorf(memory.Invalid, "%s %s", printable(path), Explain(err))
		}
	}
	return nil
}

func (s *scanner) close() {
	for _, z := range s.zips {
		z.close()
	}
}

// namedPath scans a path that the person gave.
func (s *scanner) namedPath(path string) {
	dir := absolute(path)
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	s.root = notesRoot(dir)
	s.path(path, "")
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// isProgramFolder reports whether a folder holds a program's own files, such as
// .obsidian, .trash, or the tool output that Claude Code keeps by a transcript.
func isProgramFolder(folder string) bool {
	hidden := strings.HasPrefix(folder, ".") && strings.Trim(folder, ".") != ""
	return hidden || folder == "node_modules" || folder == "tool-results" || folder == "__MACOSX"
}

// path scans a file or a folder, following a link to it. target is its path without links, if that is known.
func (s *scanner) path(path, target string) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		s.fail(printable(path), Explain(err))
	case info.IsDir():
		s.folder(path)
	case info.Mode().IsRegular():
		if s.opts.Skip == nil || !s.opts.Skip(path, info) {
			s.file(path, target, info)
		}
	default: // opening a pipe could block for ever
		s.report.ignore(printable(path), "is a pipe, socket or device, not a file")
	}
}

func (s *scanner) folder(dir string) {
	target := resolved(absolute(dir))
	if !s.firstVisit(target) {
		return
	}
	if isObsidianVault(dir) {
		defer func(outer string) { s.root = outer }(s.root)
		s.root = absolute(dir)
	}
	if s.opts.Enter != nil {
		s.opts.Enter(dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		s.fail(printable(dir), Explain(err))
	}
	for _, entry := range entries {
		if s.ctx.Err() != nil {
			return
		}
		path := filepath.Join(dir, entry.Name())
		if entry.IsDir() && isProgramFolder(entry.Name()) {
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
			s.path(path, "")
		} else {
			s.path(path, filepath.Join(target, entry.Name()))
		}
	}
}

func (s *scanner) file(path, target string, info fs.FileInfo) {
	if target == "" {
		target = resolved(absolute(path))
	}
	in := &Input{
		Name: printable(path), Size: info.Size(), Modified: info.ModTime(),
		ctx: s.ctx, open: fileOpener(path), path: info.Name(), onDisk: absolute(path), roots: s.roots,
	}
	sample := s.recognise(in)
	if (sample != nil || in.format != nil) && s.firstVisit(target) {
		s.keep(in, sample, newExpansion(in.Size))
	}
}

// add keeps in, or what is inside it, if it can be imported.
func (s *scanner) add(in *Input, limit expansion) { s.keep(in, s.recognise(in), limit) }

// recognise gives in its format, or returns its sample if it is a zip or a
// .zst. It reports any other file.
func (s *scanner) recognise(in *Input) (archive *Sample) {
	format, sample, err := s.formats.recognise(in)
	defer in.close() // a format's advice may open a neighbour
	switch {
	case err != nil:
		s.fail(in.Name, Explain(err))
	case format != nil:
		in.format = format
	case isZip(sample.Head), isZstd(sample.Head):
		return sample
	case sample.jsonDamage() != "":
		s.fail(in.Name, sample.jsonDamage())
	default:
		s.report.ignore(in.Name, s.formats.whyIgnored(sample))
	}
	return nil
}

// keep acts on the result of [scanner.recognise].
func (s *scanner) keep(in *Input, archive *Sample, limit expansion) {
	switch {
	case archive != nil && isZstd(archive.Head):
		s.zstd(in, limit)
	case archive != nil:
		s.zip(in, limit)
	case in.format != nil:
		s.queue(in)
	}
}

// queue puts a recognised file in line for the second pass.
func (s *scanner) queue(in *Input) {
	switch {
	case !in.format.NamedByPath:
	case in.onDisk != "":
		in.root = s.root
	case slices.ContainsFunc(strings.Split(path.Dir(in.path), "/"), isProgramFolder):
		return
	}
	s.inputs = append(s.inputs, in)
}

// firstVisit keeps a path that is reached twice from being read twice. It takes a path without links.
func (s *scanner) firstVisit(path string) bool {
	first := !s.seen[path]
	s.seen[path] = true
	return first
}

// fail reports a file that could not be examined. It may have been part of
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
