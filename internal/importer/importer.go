// Package importer turns the exports of other products into records.
//
// An import has two passes. The first finds files and recognises each by its
// opening bytes; the second streams the recognised ones to a [Sink]. Nothing
// is written to disk, and the same export always gives the same records.
package importer

import (
	"context"
	"io"

	"mycelium/internal/memory"
)

// Sink receives records in the order of the export. An error from it stops
// the import, and [Read] returns that error.
type Sink interface {
	// Message receives a message that has passed [memory.Message.Check].
	Message(memory.Message) error
	// Document receives a document with Path, Title, Content, Created and
	// Updated set. The path has passed [memory.CheckPath].
	Document(memory.Document) error
}

// Options adjust an import.
type Options struct {
	// Progress, if set, is told how many bytes of the recognised files have
	// been read. The total is the same in every call.
	Progress func(done, total int64)
	// AllowNothing makes it no error to find no record.
	AllowNothing bool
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
	scan := scanner{ctx: ctx, report: &report, seen: map[string]bool{}}
	defer scan.close()
	for _, path := range paths {
		scan.path(path)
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
		out := output{ctx: ctx, sink: sink, file: FileReport{Name: in.name, Format: in.format.name}}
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

// readInput returns only the errors that end the whole import.
func readInput(in input, out *output, progress *meter) error {
	end := progress.done + in.size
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
