package jobs

import (
	"context"
	"fmt"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/importer"
	"mycelium/internal/whole"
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
	whole.Record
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

func (a *adopter) Put(place string, record whole.Record) error {
	if err := record.Check(); err != nil {
		a.Skip(place, "cannot be used: "+err.Error())
		return nil
	}
	if m, ok := record.(whole.Message); ok {
		a.file.Messages++
		a.conversations[m.Conversation] = true
		a.messages = append(a.messages, m.Message)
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
func weigh(record whole.Record) int {
	switch r := record.(type) {
	case whole.Document:
		weight := len(r.Content)
		for _, past := range r.Past {
			weight += past.Size
		}
		return weight
	case whole.Fact:
		return len(r.Value)
	case whole.Entity:
		return len(r.Summary)
	case whole.Task:
		return len(r.Content)
	case whole.MindFile:
		return len(r.Content)
	case whole.Attachment:
		return batchBytes // its bytes can be had only now
	}
	return 0
}

func (a *adopter) flush() error {
	messages, others := make([]vault.Outcome, len(a.messages)), make([]vault.Adoption, len(a.others))
	var err error
	switch {
	case a.vault == nil: // everything would be added
	case a.dryRun:
		err = a.vault.Read(a.ctx, func(r *vault.Reader) error {
			admit := r.Admission(memory.KindMessage)
			for i := range a.messages {
				if messages[i] = admit(a.messages[i].ID); a.mayMark(i, messages[i]) {
					messages[i] = r.Foresee(whole.Message{Message: a.messages[i]}).Outcome
				}
			}
			for i, other := range a.others {
				others[i] = r.Foresee(other.Record)
				others[i].Orphan = false // its ends would be there by now
			}
			return nil
		})
	default:
		err = a.vault.Write(a.ctx, func(w *vault.Writer) (err error) {
			messages, err = w.AddMessages(a.messages)
			for i := 0; i < len(messages) && err == nil; i++ {
				if a.mayMark(i, messages[i]) {
					var marked vault.Adoption
					marked, err = w.Adopt(whole.Message{Message: a.messages[i]})
					messages[i] = marked.Outcome
				}
			}
			for i := 0; i < len(others) && err == nil; i++ {
				others[i], err = w.Adopt(a.others[i].Record)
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

func (a *adopter) count(p placed, adoption vault.Adoption) {
	tally := new(Tally)
	switch r := p.Record.(type) {
	case whole.Document:
		tally = &a.report.Documents
		a.file.Documents++
		if v := r.Publication.Visibility; adoption.Outcome == vault.Added && (v == memory.Public || v == memory.ByLink) {
			a.published++
		}
	case whole.Forgotten:
		if r.Item.Kind == memory.KindMessage {
			a.report.Messages.Forgotten++
		}
	case whole.Fact:
		tally = &a.report.Facts
	case whole.Entity:
		tally = &a.report.Entities
	case whole.Link:
		tally = &a.report.Links
	case whole.Task:
		tally = &a.report.Tasks
	case whole.MindFile:
		tally = &a.report.MindFiles
	case whole.Attachment:
		tally = &a.report.Attachments
	case whole.HealthDay:
		tally = &a.report.HealthDays
	}
	if adoption.Orphan {
		a.Skip(p.place, "links to an item or an entity that is not there")
	} else {
		tally.count([]vault.Outcome{adoption.Outcome})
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
