package login

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"io"
	"maps"

	"mycelium/internal/memory"
	"mycelium/internal/serve/machine"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/transfer/formats"
	"mycelium/internal/transfer/sink"
)

// Import is [sink.Import] into the vault elsewhere. The files are read here, so that notes get the paths they
// would on that machine, and only the records travel.
func (r *Remote) Import(ctx context.Context, paths []string, opts sink.Options) (sink.Report, error) {
	if err := sink.RefuseWholeVaults(paths); err != nil {
		return sink.Report{}, err
	}
	if err := r.Ping(ctx); err != nil { // before a long read
		return sink.Report{}, err
	}
	return r.importOnce(ctx, memory.ViaCommand, paths, opts, nil)
}

// Watch is [sink.Watch] into the vault elsewhere. While the server is away or refuses, it keeps trying.
func (r *Remote) Watch(ctx context.Context, paths []string, opts sink.Options, tell func(sink.Report, error)) error {
	if err := sink.RefuseWholeVaults(paths); err != nil {
		return err
	}
	sent := digests{}
	return sink.Follow(ctx, paths, opts, tell, func(opts sink.Options, _ func() bool) (sink.Report, error) {
		report, err := r.importOnce(ctx, memory.ViaWatch, paths, opts, sent)
		if IsAway(err) || memory.CodeOf(err) == memory.Forbidden {
			err = memory.Errorf(memory.Busy, "%v. This is tried again", err)
		}
		return report, err
	})
}

// digests is a set of lines, by their hashes.
type digests map[[16]byte]bool

// importOnce reads paths and sends their records. If sent is not nil, it leaves out the messages in it and adds the
// others, so that a growing transcript is not sent whole at each turn.
func (r *Remote) importOnce(
	ctx context.Context, via memory.Via, paths []string, opts sink.Options, sent digests,
) (sink.Report, error) {
	origin, fresh, records := sink.OriginOf(via, paths, opts), digests{}, 0
	report := sink.Report{DryRun: opts.DryRun, Counts: memory.Counts{}}
	opts.Zone = cmp.Or(opts.Zone, r.Zone)
	var repeated int
	// Reading can pause for longer than the server waits, so the lines are gathered first.
	body, remove, err := spool(func(out io.Writer) (err error) {
		lines := json.NewEncoder(out)
		lines.SetEscapeHTML(false)
		if err := lines.Encode(machine.Line{Origin: &origin}); err != nil {
			return err
		}
		report.Report, err = formats.All.Read(ctx, paths, machine.Recorder(func(line machine.Line) error {
			if line.Message != nil && sent != nil {
				text, err := json.Marshal(line)
				sum := sha256.Sum256(text)
				if err == nil && sent[[16]byte(sum[:])] {
					repeated++
					return nil
				}
				fresh[[16]byte(sum[:])] = true
			}
			records++
			return lines.Encode(line)
		}), opts.Options)
		if err != nil {
			return err
		}
		return lines.Encode(machine.Line{Report: &report.Report})
	})
	if err != nil {
		return report, err
	}
	defer remove()
	if records > 0 {
		var result machine.Imported
		if err := r.post(ctx, machine.ImportPath, body, &result); err != nil {
			return sink.Report{}, err
		}
		report = result.Report
		report.Counts = result.Counts
	}
	if sent != nil {
		maps.Copy(sent, fresh)
	}
	if repeated > 0 {
		report.Messages.Duplicate += repeated
		report.Counts["messages"] = report.Messages
	}
	return report, nil
}

// spool returns what write writes, from a sealed temporary file that remove deletes.
func spool(write func(io.Writer) error) (content *io.SectionReader, remove func(), err error) {
	file, err := sealedfs.NewTempFile()
	if err != nil {
		return nil, nil, err
	}
	remove = func() { _ = file.Close() } // the system deletes it in any case
	in, out := io.Pipe()
	written := make(chan error, 1)
	go func() {
		buffered := bufio.NewWriterSize(out, 64<<10)
		err := write(buffered)
		if err == nil {
			err = buffered.Flush()
		}
		_ = out.CloseWithError(err) // never fails
		written <- err
	}()
	content, err = file.Append(in)
	_ = in.CloseWithError(err) // never fails, and stops the writer if the disk is full
	if err = cmp.Or(<-written, err); err != nil {
		remove()
		return nil, nil, err
	}
	return content, remove, nil
}
