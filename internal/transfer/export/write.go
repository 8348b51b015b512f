package export

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/whole"
)

// Put writes one record.
func (w *Writer) Put(record whole.Record) error {
	switch r := record.(type) {
	case whole.Message:
		return w.line(messagesFile, lineOfMessage(&r.Message))
	case whole.Document:
		return w.document(&r)
	case whole.Fact:
		line := factLine{r.Category, r.Key, r.Value, r.Confidence, stamp{r.Since}, stamp{r.Updated}, marks(r.Marks), nil}
		for _, p := range r.Past {
			line.History = append(line.History, pastValueLine{p.Value, p.Confidence, stamp{p.Since}, stamp{p.Until}})
		}
		return w.line(factsFile, line)
	case whole.Entity:
		return w.line(entitiesFile, entityLine{r.ID, r.Type, r.Name, append([]string{}, r.Aliases...), r.Summary, stamp{r.Created}, stamp{r.Touched}, marks(r.Marks)})
	case whole.Link:
		return w.line(linksFile, linkLine{r.Entity, r.EntityType, r.EntityName, r.Item.Kind, r.Item.ID, stamp{r.Created}})
	case whole.Task:
		return w.line(tasksFile, taskLine{
			r.ID, r.Content, r.Status, r.Priority, r.Project, r.Deadline.Text(), r.Repeat.String(), r.Anchor.Text(), stamp{r.Created}, stamp{r.Closed}, r.Outcome,
		})
	case whole.MindFile:
		stored, err := w.storeText(w.names.file(mindFolder, r.Name, ""), r.Content)
		if err != nil {
			return err
		}
		return w.line(mindFile, mindLine{r.Name, r.SnapshotOf, stored, stamp{r.Updated}})
	case whole.Attachment:
		stored, err := w.store(w.names.claim(attachmentsFolder, r.Filename, ""), r.Copy)
		if err != nil {
			return err
		}
		return w.line(attachmentsFile, attachmentLine{r.ID, r.Filename, r.Type, stored, stamp{r.Created}, r.Message})
	case whole.HealthDay:
		w.days = append(w.days, r.HealthDay)
		return nil
	case whole.HealthSample:
		_, offset := r.Start.Zone()
		return w.line(samplesFile, sampleLine{r.Metric, stamp{r.Start}, stamp{r.End}, offset, r.Value, r.Source, r.Total})
	case whole.TombstoneKey:
		return w.line(tombstonesFile, tombstoneLine{Key: hex.EncodeToString(r)})
	case whole.Tombstone:
		return w.line(tombstonesFile, tombstoneLine{Hash: hex.EncodeToString(r.Hash), Kind: r.Kind, Time: stamp{r.Time}})
	}
	return fmt.Errorf("export: cannot write a %T", record)
}

// Access writes an entry of the access log, which is there only to be read.
func (w *Writer) Access(entry any) error { return w.line(accessFile, entry) }

func lineOfMessage(m *memory.Message) *messageLine {
	line := &messageLine{
		ID: m.ID, Role: m.Role, Author: m.Author, Agent: m.Agent, Source: m.Source, Conversation: m.Conversation,
		Title: m.Title, Timestamp: stamp{m.Time}, Content: m.Content, marks: marks(m.Marks),
	}
	if !m.Position.Equal(m.Time) {
		line.Position = stamp{m.Position}
	}
	if metadata := []byte(m.Metadata); strings.HasPrefix(m.Metadata, "{") && json.Valid(metadata) {
		line.Metadata = metadata
	} else if m.Metadata != "" {
		line.Metadata, _ = json.Marshal(m.Metadata) // a string always encodes
	}
	return line
}

func (w *Writer) document(d *whole.Document) error {
	stored, err := w.storeText(w.names.file(documentsFolder, d.Path, ".md"), d.Content)
	if err != nil {
		return err
	}
	line := documentLine{
		Path: d.Path, content: stored, Title: d.Title, Summary: d.Summary, Folder: d.Folder, Canvas: d.Canvas,
		Created: stamp{d.Created}, Updated: stamp{d.Updated}, marks: marks(d.Marks), Revision: d.Revision,
	}
	for _, past := range d.Past {
		revision := revisionLine{past.Number, stamp{past.Saved}, content{Bytes: int64(past.Size)}}
		if past.Text != nil {
			text, err := past.Text()
			if err != nil {
				return err
			}
			name := fmt.Sprintf("%s%s/%d.txt", revisionsFolder, strings.TrimPrefix(stored.File, documentsFolder), past.Number)
			if revision.content, err = w.storeText(name, text); err != nil {
				return err
			}
		}
		line.Revisions = append(line.Revisions, revision)
	}
	if p := d.Publication; p.Slug != "" {
		line.Publication = publicationLine{Slug: p.Slug, Visibility: p.Visibility, Visits: p.Visits}
		for _, link := range p.Links {
			line.Publication.Links = append(line.Publication.Links, shareLinkLine{link.Token, stamp{link.Created}, stamp{link.Expires}})
		}
	}
	return w.line(documentsFile, line)
}
