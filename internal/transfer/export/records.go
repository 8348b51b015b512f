package export

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/whole"
)

func (l *messageLine) record() (whole.Record, error) {
	m := memory.Message{
		ID: l.ID, Role: l.Role, Author: l.Author, Agent: l.Agent, Source: l.Source, Conversation: l.Conversation,
		Title: l.Title, Time: l.Timestamp.Time, Position: l.Position.Time, Content: l.Content, Marks: memory.Marks(l.marks),
	}
	if json.Unmarshal(l.Metadata, &m.Metadata) != nil { // so it is neither null nor a string
		m.Metadata = string(l.Metadata)
	}
	return whole.Message{Message: m}, nil
}

// document reads every file once to check it, so that a fault costs only this
// document and not the transaction that it would have been in.
func (r *reader) document(l *documentLine) (whole.Record, error) {
	text, err := r.text(l.content)
	d := whole.Document{
		Document: memory.Document{
			Path: l.Path, Title: l.Title, Summary: l.Summary, Folder: l.Folder, Canvas: l.Canvas, Content: text,
			Revision: l.Revision, Created: l.Created.Time, Updated: l.Updated.Time, Marks: memory.Marks(l.marks),
		},
		Publication: memory.Publication{Slug: l.Publication.Slug, Visibility: l.Publication.Visibility, Visits: l.Publication.Visits},
	}
	for _, revision := range l.Revisions {
		past := whole.Revision{Revision: memory.Revision{Number: revision.Revision, Saved: revision.Saved.Time, Size: int(revision.Bytes)}}
		if revision.File != "" && err == nil {
			past.Text = func() (string, error) { return r.text(revision.content) }
			if text, err = past.Text(); err != nil {
				err = fmt.Errorf("for revision %d, %w", past.Number, err)
			}
			past.Size = len(text)
		}
		d.Past = append(d.Past, past)
	}
	for _, link := range l.Publication.Links {
		d.Publication.Links = append(d.Publication.Links, memory.ShareLink{Token: link.Token, Created: link.Created.Time, Expires: link.Expires.Time})
	}
	return d, err
}

func (l *factLine) record() (whole.Record, error) {
	f := whole.Fact{Fact: memory.Fact{
		Category: l.Category, Key: l.Key, Value: l.Value, Confidence: l.Confidence, Since: l.Since.Time, Updated: l.Updated.Time, Marks: memory.Marks(l.marks),
	}}
	for _, p := range l.History {
		f.Past = append(f.Past, memory.PastValue{Value: p.Value, Confidence: p.Confidence, Since: p.Since.Time, Until: p.Until.Time})
	}
	return f, nil
}

func (l *entityLine) record() (whole.Record, error) {
	return whole.Entity{Entity: memory.Entity{
		ID: l.ID, Type: l.Type, Name: l.Name, Aliases: l.Aliases, Summary: l.Summary, Created: l.Created.Time, Touched: l.Touched.Time, Marks: memory.Marks(l.marks),
	}}, nil
}

func (l *linkLine) record() (whole.Record, error) {
	return whole.Link{Entity: l.Entity, EntityType: l.EntityType, EntityName: l.EntityName, Item: memory.Ref{Kind: l.Kind, ID: l.ID}, Created: l.Created.Time}, nil
}

func (l *taskLine) record() (whole.Record, error) {
	deadline, deadlineErr := moment("deadline", l.Deadline)
	anchor, anchorErr := moment("anchor", l.Anchor)
	repeat, err := memory.ParseRepeat(l.Repeat)
	return whole.Task{Task: memory.Task{
		ID: l.ID, Content: l.Content, Status: l.Status, Priority: l.Priority, Project: l.Project,
		Deadline: deadline, Repeat: repeat, Anchor: anchor, Created: l.Created.Time, Closed: l.Closed.Time, Outcome: l.Outcome,
	}}, cmp.Or(deadlineErr, anchorErr, err)
}

// moment undoes [memory.Moment.Text]. It takes no other form, whose zone would be a guess.
func moment(field, text string) (memory.Moment, error) {
	m, err := memory.ParseMoment(field, text, time.Now().UTC())
	if text == "" {
		return memory.Moment{}, nil
	}
	if _, zoneErr := time.Parse(time.RFC3339, text); err != nil || zoneErr != nil && m.Text() != text {
		return m, errors.New(field + " is not written like 2026-01-31 or 2026-01-31T09:30:00Z")
	}
	return m, nil
}

func (r *reader) mindFile(l *mindLine) (whole.Record, error) {
	text, err := r.text(l.content)
	return whole.MindFile{Name: l.Name, SnapshotOf: l.SnapshotOf, Content: text, Updated: l.Updated.Time}, err
}

func (r *reader) attachment(l *attachmentLine) (whole.Record, error) {
	size, err := r.copy(io.Discard, l.content, memory.MaxAttachment)
	return whole.Attachment{
		Attachment: memory.Attachment{ID: l.ID, Filename: l.Filename, Type: l.Type, Size: size, Created: l.Created.Time},
		Message:    l.Message,
		Copy: func(out io.Writer) error {
			_, err := r.copy(out, l.content, memory.MaxAttachment)
			return err
		},
	}, err
}

func (l *sampleLine) record() (whole.Record, error) {
	zone := time.FixedZone("", l.UTCOffset)
	return whole.HealthSample{Metric: l.Metric, Start: l.Start.In(zone), End: l.End.In(zone), Value: l.Value, Source: l.Source, Total: l.Total}, nil
}

func (r *reader) tombstone(l *tombstoneLine) (whole.Record, error) {
	raw, _ := hex.DecodeString(cmp.Or(l.Key, l.Hash)) // what is not hex fails the check of its length
	if l.Key == "" {
		return whole.Tombstone{Hash: raw, Kind: l.Kind, Time: l.Time.Time}, nil
	}
	if r.keys++; r.keys > maxTombstoneKeys {
		return nil, fmt.Errorf("an export holds at most %d keys", maxTombstoneKeys)
	}
	return whole.TombstoneKey(raw), nil
}
