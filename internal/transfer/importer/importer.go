// Package importer turns the exports of other products into records.
//
// An import has two passes. The first finds files and recognises each by its
// opening bytes; the second streams the recognised ones to a [Sink]. Nothing
// is written to disk, and the same export always gives the same records.
package importer

import (
	"context"
	"io"
	"io/fs"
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
	// Zone is where times without an offset were written. Nil is UTC.
	Zone *time.Location
	// DateOrder, if set, overrides what a file's dates suggest.
	DateOrder DateOrder
	// Me is the person's name in chats between people. See [output.roleOf].
	Me string
}

// Read sends every record found under paths to sink. A path is a file, a zip
// or a folder; all are checked to exist before any is read.
//
// Bad records and damaged files do not stop it: see [Report.Damaged]. Finding
// no record at all is a [memory.Invalid] error. With any error, the report
// covers the work done so far.
func Read(ctx context.Context, paths []string, sink Sink, opts Options) (Report, error) {
	var report Report
	if err := checkPaths(paths); err != nil {
		return report, err
	}
	scan := scanner{ctx: ctx, report: &report, skip: opts.Skip, seen: map[string]bool{}, roots: noteRoots{}}
	defer scan.close()
	for _, path := range paths {
		scan.named(path)
	}
	if err := ctx.Err(); err != nil {
		return report, err
	}

	progress := meter{tell: opts.Progress}
	for _, in := range scan.inputs {
		progress.total += in.size
	}
	progress.set(0)
	for _, in := range scan.inputs {
		out := output{ctx: ctx, sink: sink, opts: &opts, file: FileReport{Name: in.name, Format: in.format.name}}
		err := readInput(in, &out, &progress)
		report.add(out.file)
		if err != nil {
			return report, err
		}
	}
	if opts.AllowNothing {
		return report, nil
	}
	return report, report.verdict()
}

// ReadHealthPost is [Read] for the JSON that Health Auto Export posts. Its
// report has one file, and finding no record is no error.
func ReadHealthPost(ctx context.Context, body io.Reader, sink Sink, opts Options) (Report, error) {
	out := output{ctx: ctx, sink: sink, opts: &opts, file: FileReport{Format: autoExportFormat.name}}
	err := readInput(input{format: &autoExportFormat, open: func() (io.ReadCloser, error) { return io.NopCloser(body), nil }}, &out, &meter{})
	return Report{Files: []FileReport{out.file}}, err
}

// readInput returns only the errors that end the whole import.
func readInput(in input, out *output, progress *meter) error {
	end := progress.done + in.size
	out.in = in
	r, err := in.open()
	if err != nil {
		out.damage("", explain(err))
	} else {
		defer release(r)
		counted := watchedReader{out.ctx, r, func(n int) { progress.set(min(progress.done+int64(n), end)) }}
		if err := in.format.read(decodeText(counted), out); err != nil {
			return err
		}
	}
	if err := out.ctx.Err(); err != nil {
		return err
	}
	if out.others > 0 && !out.foundMe {
		out.note("", "has no message from the name given as --me; spell it as the file does")
	}
	progress.set(end)
	return nil
}

type meter struct {
	tell        func(done, total int64)
	done, total int64
}

func (m *meter) set(done int64) {
	m.done = done
	if m.tell != nil {
		m.tell(done, m.total)
	}
}

// watchedReader counts the bytes read, and fails once its context ends.
type watchedReader struct {
	ctx   context.Context
	r     io.Reader
	count func(int)
}

func (w watchedReader) Read(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.r.Read(p)
	w.count(n)
	return n, err
}

// release closes something that was only read, where a failure loses nothing.
func release(c io.Closer) { _ = c.Close() }
