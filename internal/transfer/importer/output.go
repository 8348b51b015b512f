package importer

import (
	"cmp"

	"mycelium/internal/health"
	"mycelium/internal/memory"
)

// Output is where a format puts one file's records and remarks. A place is
// where something stands in the file, such as "line 7", or "" for all of it.
type Output struct {
	Options *Options
	Report  FileReport
	// Past is what [Output.Recall] has found.
	Past Past

	in                  *Input
	sink                Sink
	sinkErr             error
	foundMe, foundOwner bool
	others              int // messages that are not from [Options.Me]
}

// Err returns the error that has ended the import, if any: the sink's, or the context's.
func (o *Output) Err() error { return cmp.Or(o.sinkErr, o.in.ctx.Err()) }

// Discard returns an output for a first pass over the file. It drops its
// remarks, which the real pass makes again, and must not be given records.
func (o *Output) Discard() *Output { return &Output{Options: o.Options, in: o.in} }

// send calls the sink, unless the import has ended.
func (o *Output) send(call func() error) error {
	if err := o.Err(); err != nil {
		return err
	}
	o.sinkErr = call()
	return o.sinkErr
}

// OverTextLimit is the reason for skipping a text that is too long.
var OverTextLimit = "is over the limit of " + memory.Size(memory.MaxText) + " of text"

// store sends a record and counts it, or skips it if it is too long or invalid.
func (o *Output) store(place, text string, invalid error, count *int, call func() error) (stored bool, err error) {
	switch {
	case len(text) > memory.MaxText:
		o.Skip(place, OverTextLimit)
	case invalid != nil:
		o.Skip(place, "cannot be stored: "+invalid.Error())
	default:
		if err = o.send(call); err == nil {
			*count++
			return true, nil
		}
	}
	return false, err
}

// Message stores m, or skips it if it is not valid.
func (o *Output) Message(place string, m memory.Message) (stored bool, err error) {
	o.foundOwner = o.foundOwner || m.Role == memory.RoleUser
	return o.store(place, m.Content, m.Check(), &o.Report.Messages, func() error { return o.sink.Message(m) })
}

// Document stores d, or skips it if it is not valid.
func (o *Output) Document(place string, d memory.Document) (stored bool, err error) {
	return o.store(place, d.Content, memory.CheckPath("path", d.Path), &o.Report.Documents, func() error {
		d.Origin.File = o.in.noteFile
		return o.sink.Document(d, o.in.otherPaths())
	})
}

// Entity stores e, or skips it if its summary is too long.
func (o *Output) Entity(place string, e memory.Entity) error {
	_, err := o.store(place, e.Summary, nil, &o.Report.Entities, func() error { return o.sink.Entity(e) })
	return err
}

// HealthExport stores the file's daily figures.
func (o *Output) HealthExport(e health.Export) error {
	return o.send(func() error { return o.sink.HealthExport(e) })
}

// HealthSamples stores the file's samples.
func (o *Output) HealthSamples(samples []health.Sample) error {
	return o.send(func() error { return o.sink.HealthSamples(samples) })
}

// LeaveOut counts something that is left out on purpose. The kind is a plural
// such as "notices", and never text from the file.
func (o *Output) LeaveOut(kind string) { o.Report.leaveOut(kind, 1) }

// Note records something odd that cost no record.
func (o *Output) Note(place, reason string) { o.Report.AddNote(Note{place, reason}) }

// Skip records a bad record in a file that is otherwise sound.
func (o *Output) Skip(place, reason string) {
	o.Report.Skipped++
	o.Note(place, reason)
}

// Lose records a record that was lost to damage or to a limit. The import then counts as failed.
func (o *Output) Lose(place, reason string) {
	o.Report.Skipped++
	o.Damage(place, reason)
}

// Damage records that part of the file could not be read. Once the import has
// ended it does nothing, since that is why reading failed.
func (o *Output) Damage(place, reason string) {
	switch {
	case o.Err() != nil:
	case o.Report.Damage == nil:
		o.Report.Damage = &Note{place, reason}
	default:
		o.Note(place, reason)
	}
}
