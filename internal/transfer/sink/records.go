package sink

import (
	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/importer"
)

// vaultReport is the report of one export or V1 vault, while it is read.
type vaultReport struct {
	importer.FileReport
	conversations map[string]bool
	published     int
}

type placed struct {
	place string
	memory.Record
}

func (s *sink) Note(remark string) { s.vaultReport.AddNote(importer.Note{Reason: remark}) }

func (s *sink) Skip(place, reason string) {
	s.vaultReport.Skipped++
	s.vaultReport.AddNote(importer.Note{Place: place, Reason: reason})
}

func (s *sink) Lose(place, reason string) {
	if s.vaultReport.Damage != nil {
		s.Skip(place, reason)
		return
	}
	s.vaultReport.Skipped++
	s.vaultReport.Damage = &importer.Note{Place: place, Reason: reason}
}

func (s *sink) Put(place string, record memory.Record) error {
	if err := record.Check(); err != nil {
		s.Skip(place, "cannot be used: "+err.Error())
		return nil
	}
	if m, ok := record.(*memory.Message); ok {
		s.vaultReport.Messages++
		s.vaultReport.conversations[m.Conversation] = true
		return s.Message(*m)
	}
	s.current.others = append(s.current.others, placed{place, record})
	return s.grew(itemWeight, weigh(record))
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

// merge stores and counts one record of a whole vault.
func (s *sink) merge(w *vault.Writer, p placed, counts memory.Counts) error {
	outcome, err := w.Merge(p.Record)
	if outcome == vault.Orphaned && s.opts.DryRun {
		outcome = vault.Added // its ends were rolled back
	}
	switch r := p.Record.(type) {
	case *memory.Document:
		s.vaultReport.Documents++
		if v := r.Publication.Visibility; outcome == vault.Added && (v == memory.Public || v == memory.ByLink) {
			s.vaultReport.published++
		}
	case *memory.Tombstone:
		if r.ID != "" && r.Kind == memory.KindMessage {
			counts.Add(memory.Counts{"messages": {Forgotten: 1}})
		}
	}
	if name := vault.SectionOf(p.Record).Plural; outcome == vault.Orphaned {
		s.Skip(p.place, "links to an item or an entity that is not there")
	} else if isCounted(name) {
		counts[name] = counts[name].Plus(tallyOf(outcome))
	}
	return err
}
