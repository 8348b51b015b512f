package importer

import (
	"context"
	"strings"

	"mycelium/internal/memory"
)

// output is where a format puts one file's records and remarks.
type output struct {
	ctx  context.Context
	sink Sink
	opts *Options
	in   input
	file FileReport

	foundMe bool
	others  int // messages that are not from [Options.Me]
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
	if err := o.sink.Document(d, o.in.otherPaths()); err != nil {
		return false, err
	}
	o.file.Documents++
	return true, nil
}

// entity is [output.message] for an entity.
func (o *output) entity(place string, e memory.Entity) error {
	if len(e.Summary) > memory.MaxText {
		o.skip(place, overTextLimit)
		return nil
	}
	if err := o.sink.Entity(e); err != nil {
		return err
	}
	o.file.Entities++
	return nil
}

// roleOf gives a person in a chat their role. Everyone is a user unless the
// owner is named: then the others take the role of the other side.
func (o *output) roleOf(author string) string {
	switch {
	case o.opts.Me == "" || author == "":
	case strings.EqualFold(author, strings.TrimSpace(o.opts.Me)):
		o.foundMe = true
	default:
		o.others++
		return memory.RoleAssistant
	}
	return memory.RoleUser
}

// unicode returns raw as valid text, or reports that it is in another encoding.
func (o *output) unicode(place string, raw []byte) (string, bool) {
	switch checkUTF8(raw) {
	case legacyText:
		o.lose(place, notUnicode)
		return "", false
	case strayBytes:
		o.note(place, hasStrayBytes)
		return strings.ToValidUTF8(string(raw), "\ufffd"), true
	}
	return string(raw), true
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
