package importer

import (
	"cmp"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// Input is a file on disk, in a zip or in an upload. The readers that its
// methods return are closed for the caller, and give a failure to open the
// file as their first error.
type Input struct {
	// Name is the file's path as reports show it.
	Name     string
	Size     int64
	Modified time.Time // zero if unknown

	ctx      context.Context
	format   *Format
	open     func() (io.ReadCloser, error)
	data     io.ReaderAt // set if the bytes can be reached without inflating them
	progress func(bytes int)
	opened   []io.Closer

	// path places the file among documents and in its group, with "/" between folders.
	path  string
	group fileGroup
	// onDisk and roots are set for a file that has a path of its own on disk.
	onDisk string
	roots  noteRoots
	// A note on disk lies in the folder root. noteFile is its path there, once links to that are resolved.
	root, noteFile string
}

// fileGroup is the files of one zip or one upload, by their paths.
type fileGroup map[string]*Input

func (g fileGroup) add(ctx context.Context, name, within string) *Input {
	in := &Input{Name: name, ctx: ctx, path: strings.ReplaceAll(within, `\`, "/"), group: g}
	g[path.Clean(in.path)] = in
	return in
}

func (in *Input) setData(data io.ReaderAt, size int64) {
	in.data, in.Size = data, size
	in.open = func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(data, 0, size)), nil }
}

// Context ends when the import is cancelled.
func (in *Input) Context() context.Context { return in.ctx }

// Bytes returns the file from its start.
func (in *Input) Bytes() io.Reader { return in.stream(in.open, in.progress) }

// Text returns the file from its start, as UTF-8. See [CheckUTF8] for text that may not be valid.
func (in *Input) Text() io.Reader { return decodeText(in.Bytes(), in.Size) }

// Preview is [Input.Text] for a first pass, which does not count as progress.
func (in *Input) Preview() io.Reader { return decodeText(in.stream(in.open, nil), in.Size) }

// ReaderAt gives random access to the file's [Input.Size] bytes. In a
// compressed file, going far back is slow, and is refused if done often.
func (in *Input) ReaderAt() (io.ReaderAt, error) {
	if in.data != nil {
		return in.data, nil
	}
	r, err := in.open()
	if err != nil {
		return nil, err
	}
	in.opened = append(in.opened, r)
	if file, ok := r.(io.ReaderAt); ok {
		return file, nil
	}
	seekable := newSeekableEntry(in)
	in.opened = append(in.opened, seekable)
	return seekable, nil
}

// Neighbour returns the text of another file in the same folder tree, zip or
// upload, if it exists. The name is relative, such as "../users.json", and
// must be the format's own: never one that was read from a file.
func (in *Input) Neighbour(name string) (io.Reader, bool) {
	if other := in.group[path.Join(path.Dir(in.path), name)]; other != nil {
		return decodeText(in.stream(other.open, nil), other.Size), true
	}
	if in.onDisk == "" {
		return nil, false
	}
	name = filepath.Join(filepath.Dir(in.onDisk), filepath.FromSlash(name))
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	return decodeText(in.stream(fileOpener(name), nil), 0), true
}

func fileOpener(path string) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return os.Open(path) }
}

func (in *Input) stream(open func() (io.ReadCloser, error), progress func(int)) io.Reader {
	r, err := open()
	if err == nil {
		in.opened = append(in.opened, r)
	}
	return &watchedReader{ctx: in.ctx, r: r, progress: progress, err: err}
}

func (in *Input) close() {
	for _, c := range in.opened {
		closeReader(c)
	}
	in.opened = nil
}

// closeReader closes something that was only read, where a failure loses nothing.
func closeReader(c io.Closer) { _ = c.Close() }

// watchedReader counts the bytes read, and fails once its context ends. It
// repeats its first error, so that a peek cannot swallow it.
type watchedReader struct {
	ctx      context.Context
	r        io.Reader
	progress func(bytes int) // may be nil
	err      error
}

func (w *watchedReader) Read(p []byte) (n int, err error) {
	if w.err = cmp.Or(w.err, w.ctx.Err()); w.err == nil {
		if n, w.err = w.r.Read(p); w.progress != nil {
			w.progress(n)
		}
	}
	return n, w.err
}
