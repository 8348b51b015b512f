package jobs

import (
	"context"
	"fmt"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/importer"
)

// adopter is the sink that stores a whole vault's records, in batches.
type adopter struct {
	ctx    context.Context
	vault  *vault.Vault
	dryRun bool
	report *ImportReport
	file   *importer.FileReport

	// A batch is messages, and then other records.
	messages []memory.Message
	others   []placed
	bytes    int

	conversations map[string]bool
	published     int
}

type placed struct {
	place string
	memory.Record
}

func (a *adopter) Note(remark string) { a.file.AddNote(importer.Note{Reason: remark}) }

func (a *adopter) Skip(place, reason string) {
	a.file.Skipped++
	a.file.AddNote(importer.Note{Place: place, Reason: reason})
}

func (a *adopter) Lose(place, reason string) {
	if a.file.Damage != nil {
		a.Skip(place, reason)
		return
	}
	a.file.Skipped++
	a.file.Damage = &importer.Note{Place: place, Reason: reason}
}

func (a *adopter) Put(place string, record memory.Record) error {
	if err := record.Check(); err != nil {
		a.Skip(place, "cannot be used: "+err.Error())
		return nil
	}
	if m, ok := record.(*memory.Message); ok {
		a.file.Messages++
		a.conversations[m.Conversation] = true
		a.messages = append(a.messages, *m)
		a.bytes += len(m.Content) + len(m.Metadata) + len(m.Title)
	} else {
		a.others = append(a.others, placed{place, record})
		a.bytes += weigh(record)
	}
	if a.bytes < batchBytes && len(a.messages)+itemWeight*len(a.others) < batchRecords {
		return nil
	}
	return a.flush()
}

// weigh returns about how many bytes storing a record writes.
func weigh(record memory.Record) int {
	switch r := record.(type) {
	case *memory.Document:
		weight := len(r.Content)
		for _, past := range r.Past {
			weight += past.Size
		}
		return weight
	case *memory.Fact:
		return len(r.Value)
	case *memory.Entity:
		return len(r.Summary)
	case *memory.Task:
		return len(r.Content)
	case *memory.MindFile:
		return len(r.Content)
	case *memory.Attachment:
		return batchBytes // its bytes can be had only now
	}
	return 0
}

func (a *adopter) flush() error {
	messages, others := make([]vault.Outcome, len(a.messages)), make([]vault.Outcome, len(a.others))
	var err error
	switch {
	case a.vault == nil: // everything would be added
	case a.dryRun:
		err = a.vault.Read(a.ctx, memory.Owner, func(r *vault.Reader) error {
			admit := r.OutcomeOf(memory.KindMessage)
			for i := range a.messages {
				if messages[i] = admit(a.messages[i].ID); a.mayMark(i, messages[i]) {
					messages[i] = r.PreviewMerge(&a.messages[i])
				}
			}
			for i, other := range a.others {
				if others[i] = r.PreviewMerge(other.Record); others[i] == vault.Orphaned {
					others[i] = vault.Added // its ends would be there by now
				}
			}
			return nil
		})
	default:
		err = a.vault.Write(a.ctx, memory.Owner, func(w *vault.Writer) (err error) {
			messages, err = w.AddMessages(a.messages)
			for i := 0; i < len(messages) && err == nil; i++ {
				if a.mayMark(i, messages[i]) {
					messages[i], err = w.Merge(&a.messages[i])
				}
			}
			for i := 0; i < len(others) && err == nil; i++ {
				others[i], err = w.Merge(a.others[i].Record)
			}
			return err
		})
	}
	if err != nil {
		return err
	}
	a.report.Messages.count(messages)
	for i, other := range a.others {
		a.count(other, others[i])
	}
	a.messages, a.others, a.bytes = nil, nil, 0
	return nil
}

// mayMark reports whether a message is a duplicate that may bring marks with it.
func (a *adopter) mayMark(i int, outcome vault.Outcome) bool {
	return outcome == vault.Duplicate && a.messages[i].Marks != memory.Marks{}
}

func (a *adopter) count(p placed, outcome vault.Outcome) {
	tally := new(Tally)
	switch r := p.Record.(type) {
	case *memory.Document:
		tally = &a.report.Documents
		a.file.Documents++
		if v := r.Publication.Visibility; outcome == vault.Added && (v == memory.Public || v == memory.ByLink) {
			a.published++
		}
	case *memory.Tombstone:
		if r.ID != "" && r.Kind == memory.KindMessage {
			a.report.Messages.Forgotten++
		}
	case *memory.Fact:
		tally = &a.report.Facts
	case *memory.Entity:
		tally = &a.report.Entities
	case *memory.Link:
		tally = &a.report.Links
	case *memory.Task:
		tally = &a.report.Tasks
	case *memory.MindFile:
		tally = &a.report.MindFiles
	case *memory.Attachment:
		tally = &a.report.Attachments
	case *memory.HealthDay:
		tally = &a.report.HealthDays
	}
	if outcome == vault.Orphaned {
		a.Skip(p.place, "links to an item or an entity that is not there")
	} else {
		tally.count([]vault.Outcome{outcome})
	}
}

func (a *adopter) finish() error {
	err := a.flush()
	delete(a.conversations, "")
	a.file.Conversations = len(a.conversations)
	if a.published > 0 {
		a.Note(fmt.Sprintf("documents that come published, with their share links, unless their slug is taken here: %d", a.published))
	}
	return err
}
