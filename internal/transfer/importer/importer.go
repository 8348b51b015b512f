// Package importer finds the files of an import, recognises them and reports
// on them. The readers of each [Format] are under transfer/formats.
//
// An import has two passes. The first finds files and recognises each by its
// opening bytes; the second streams the recognised ones to a [Sink]. Nothing
// is written to disk, and the same export always gives the same records.
package importer

import (
	"context"
	"io"
	"io/fs"
	"slices"
	"time"

	"mycelium/internal/health"
	"mycelium/internal/memory"
)

// Sink receives records in the order of the export. An error from it stops
// the import, and [Read] returns that error.
type Sink interface {
	// Message receives a message that has passed [memory.Message.Check].
	Message(memory.Message) error
	// Document receives a document with Path, Title and Content set, and
	// its times if known. The path has passed [memory.CheckPath].
	// otherPaths are those that a note has if another of its folders is imported.
	Document(d memory.Document, otherPaths []string) error
	// Entity receives an entity with Name and Summary set, and Type if known.
	Entity(memory.Entity) error
	// HealthExport receives one file's daily figures, of at least one day.
	HealthExport(health.Export) error
	// HealthSamples receives one file's samples, in order of their starts.
	HealthSamples([]health.Sample) error
}

// Options adjust an import.
type Options struct {
	// Progress, if set, is told how many bytes of the recognised files have
	// been read. The total is the same in every call.
	Progress func(done, total int64)
	// AllowNothing makes it no error to find no record.
	AllowNothing bool
	// Skip, if set, is asked about each file on disk before it is opened.
	Skip func(path string, info fs.FileInfo) bool
	// Enter, if set, is told of each folder on disk before it is read.
	Enter func(dir string)
	// Zone is where times without an offset were written. Nil is UTC.
	Zone *time.Location
	// DateOrder, if set, overrides what a file's dates suggest.
	DateOrder DateOrder
	// Me is the person's name in chats between people. See [Output.RoleOf].
	Me string
	// OwnerNames holds the names that earlier imports were given as Me.
	OwnerNames []string
	// Folders holds the names that the notes of folders on disk are stored under, by folder.
	Folders map[string]string

	shared map[string]any // see [Shared]
}

// Shared returns the value that all files of one import share under key. The first call makes it.
func Shared[T any](out *Output, key string, create func() T) T {
	o := out.Options
	value, ok := o.shared[key].(T)
	if !ok {
		if value = create(); o.shared == nil {
			o.shared = map[string]any{}
		}
		o.shared[key] = value
	}
	return value
}

// DateOrder says how the three numbers of a date are ordered.
type DateOrder string

// The orders of a date.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

// File is something to import that has no path on disk, such as an upload.
type File struct {
	// Name may have folders, parted by "/". A note is stored under it.
	Name     string
	Data     io.ReaderAt
	Size     int64
	Modified time.Time // zero if unknown
}

// Read sends every record found under paths to sink. A path is a file, a zip
// or a folder; all are checked to exist before any is read.
//
// Bad records and damaged files do not stop it: see [Report.Damaged]. Finding
// no record at all is a [memory.Invalid] error. With any error, the report
// covers the work done so far.
func (formats Formats) Read(ctx context.Context, paths []string, sink Sink, opts Options) (Report, error) {
	if err := checkPaths(paths); err != nil {
		return Report{}, err
	}
	s := newScanner(ctx, formats, opts)
	defer s.close()
	for _, path := range paths {
		s.namedPath(path)
	}
	return s.readAll(sink)
}

// ReadFiles is [Formats.Read] for files that are not on disk. Any may be a zip.
func (formats Formats) ReadFiles(ctx context.Context, files []File, sink Sink, opts Options) (Report, error) {
	s, group := newScanner(ctx, formats, opts), fileGroup{}
	var inputs []*Input
	for _, f := range files {
		in := group.add(ctx, printable(f.Name), f.Name)
		in.Modified = f.Modified
		in.setData(f.Data, f.Size)
		inputs = append(inputs, in)
	}
	for _, in := range inputs {
		s.add(in, newExpansion(in.Size))
	}
	return s.readAll(sink)
}

// ReadStream reads body as a file of this format, which must need only one
// pass. Its report has one file, and finding no record is no error.
func (f *Format) ReadStream(ctx context.Context, body io.Reader, sink Sink, opts Options) (Report, error) {
	in := &Input{ctx: ctx, format: f, open: func() (io.ReadCloser, error) { return io.NopCloser(body), nil }}
	file, err := in.read(sink, &opts)
	return Report{Files: []FileReport{file}}, err
}

// readAll is the second pass: it reads the inputs that the scanner has found.
func (s *scanner) readAll(sink Sink) (Report, error) {
	if err := s.ctx.Err(); err != nil {
		return s.report, err
	}
	if err := s.placeNotes(sink); err != nil {
		return s.report, err
	}
	var done, total int64
	for _, in := range s.inputs {
		total += in.Size
	}
	advance := func(to int64) {
		if done = to; s.opts.Progress != nil {
			s.opts.Progress(done, total)
		}
	}
	advance(0)
	for _, in := range s.inputs {
		end := done + in.Size
		in.progress = func(n int) { advance(min(done+int64(n), end)) }
		file, err := in.read(sink, &s.opts)
		if s.report.add(file); err != nil {
			return s.report, err
		}
		advance(end)
	}
	if s.opts.AllowNothing {
		return s.report, nil
	}
	mayBeEmpty := slices.ContainsFunc(s.inputs, func(in *Input) bool { return in.format.MayBeEmpty })
	return s.report, s.report.errIfEmpty(mayBeEmpty, s.formats.accepted())
}

// read hands the input to its format. It returns only the errors that end the whole import.
func (in *Input) read(sink Sink, opts *Options) (FileReport, error) {
	defer in.close()
	out := Output{in: in, sink: sink, Options: opts, Report: FileReport{Name: in.Name, Format: in.format.Name}}
	err := in.format.Read(in, &out)
	if out.Err() != nil {
		return out.Report, out.Err()
	}
	if err != nil {
		out.Damage("", Explain(err))
	}
	out.noteMissingOwner()
	return out.Report, nil
}
