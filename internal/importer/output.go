package importer

import (
	"context"

	"mycelium/internal/memory"
)

// output is where a format puts one file's records and remarks.
type output struct {
	ctx  context.Context
	sink Sink
	file FileReport
}

// message stores m, or skips it if it is not valid. It reports which.
func (o *output) message(place string, m memory.Message) (bool, error) {
	if len(m.Content) > memory.MaxText {
		o.skip(place, overTextLimit)
		return false, nil
	}
	if err := m.Check(); err != nil {
		o.skip(place, "cannot be stored: "+err.Error())
		return false, nil
	}
	if err := o.ctx.Err(); err != nil {
		return false, err
	}
	if err := o.sink.Message(m); err != nil {
		return false, err
	}
	o.file.Messages++
	return true, nil
}

// document is [output.message] for a document.
func (o *output) document(place string, d memory.Document) (bool, error) {
	if len(d.Content) > memory.MaxText {
		o.skip(place, overTextLimit)
		return false, nil
	}
	if err := memory.CheckPath("path", d.Path); err != nil {
		o.skip(place, "cannot be stored: "+err.Error())
		return false, nil
	}
	if err := o.ctx.Err(); err != nil {
		return false, err
	}
	if err := o.sink.Document(d); err != nil {
		return false, err
	}
	o.file.Documents++
	return true, nil
}

var overTextLimit = "is over the limit of " + memory.Size(memory.MaxText) + " of text"

// note records something odd that cost no record.
func (o *output) note(place, reason string) { o.file.note(Note{place, reason}) }

// skip records a bad record.
func (o *output) skip(place, reason string) {
	o.file.Skipped++
	o.note(place, reason)
}

// lose records a record that the file's damage, or a limit, has cost.
func (o *output) lose(place, reason string) {
	o.file.Skipped++
	o.damage(place, reason)
}

// damage records that part of the file could not be read.
func (o *output) damage(place, reason string) {
	if o.file.Damage == nil {
		o.file.Damage = &Note{place, reason}
	} else {
		o.note(place, reason)
	}
}
