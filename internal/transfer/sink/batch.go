package sink

import (
	"crypto/sha256"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// A batch is stored when it reaches either size. Each is one transaction.
const (
	batchRecords = 10_000
	batchBytes   = 4 << 20
	// Items that are indexed one by one count for several.
	itemWeight     = 20
	documentWeight = 2
)

type batch struct {
	messages  []memory.Message
	documents []vault.ImportedDocument
	entities  []memory.Entity
	// others are the records of a whole vault that follow its messages.
	others []placed
	// owner and folders are to be remembered, and deleted holds the files that have left a followed folder.
	owner   string
	folders []memory.Remembered
	deleted []string
	// health, if set, stores health data.
	health func(*vault.Writer) memory.Tally

	records, bytes int
}

func (s *sink) Message(m memory.Message) error {
	s.current.messages = append(s.current.messages, m)
	return s.grew(1, len(m.Content)+len(m.Metadata)+len(m.Title))
}

func (s *sink) Document(d memory.Document, otherPaths []string) error {
	if d.Origin.File != "" && s.viewer.Audience != memory.AudienceOwner { // it lies on another machine
		d.Origin.File = elsewhere + s.viewer.Client + ":" + d.Origin.File
	}
	s.current.documents = append(s.current.documents, vault.ImportedDocument{Document: d, OtherPaths: otherPaths})
	return s.grew(documentWeight, len(d.Content))
}

func (s *sink) Entity(e memory.Entity) error {
	s.current.entities = append(s.current.entities, e)
	return s.grew(itemWeight, len(e.Summary))
}

func (s *sink) grew(records, bytes int) error {
	b := s.current
	if b.records, b.bytes = b.records+records, b.bytes+bytes; b.records < batchRecords && b.bytes < batchBytes {
		return nil
	}
	return s.flush()
}

func (s *sink) flush() error {
	b := s.current
	if b.records == 0 {
		return nil
	}
	s.current = new(batch)
	return s.send(b)
}

// send stores a batch on another core, while this one goes on reading. The records of a
// whole vault are stored at once, since they read their files from the reader's position.
func (s *sink) send(b *batch) error {
	if err := s.wait(); err != nil {
		return err
	} else if s.vaultReport != nil {
		return s.store(b)
	}
	done := make(chan error, 1)
	s.storing = done
	go func() { done <- s.store(b) }()
	return nil
}

// wait returns when the batch that was sent last is stored.
func (s *sink) wait() error {
	done := s.storing
	if s.storing = nil; done == nil {
		return nil
	}
	return <-done
}

func (s *sink) store(b *batch) error {
	counts := memory.Counts{}
	err := s.vault.WriteImport(s.ctx, s.viewer, &s.run, func(w *vault.Writer) (memory.Counts, error) {
		if b.owner != "" {
			w.Remember(memory.Remembered{Kind: memory.RememberedOwner, Name: b.owner})
		}
		for _, folder := range b.folders {
			w.RememberFolder(folder.Name, folder.Value)
		}
		if hidden := w.HideNotes(b.deleted); hidden > 0 {
			counts["documents"] = memory.Tally{Updated: hidden}
		}
		if b.health != nil {
			counts["health"] = b.health(w)
		}
		return counts, s.storeItems(w, b, counts)
	})
	if err == nil {
		s.counts.Add(counts)
	}
	return err
}

func (s *sink) storeItems(w *vault.Writer, b *batch, counts memory.Counts) error {
	count := func(section string, outcome vault.Outcome, key string) {
		counts[section] = counts[section].Plus(tallyOf(s.once(section, key, outcome)))
	}
	storeMessages := w.ImportMessages
	if s.vaultReport != nil {
		storeMessages = w.MergeMessages
	}
	outcomes, err := storeMessages(b.messages)
	for i, outcome := range outcomes {
		count("messages", outcome, b.messages[i].ID)
	}
	if err == nil {
		outcomes, err = w.ImportDocuments(b.documents, isGone)
		for i, outcome := range outcomes {
			count("documents", outcome, b.documents[i].Path)
		}
	}
	for i := 0; i < len(b.entities) && err == nil; i++ {
		var outcome vault.Outcome
		outcome, err = w.MergeEntity(b.entities[i])
		count("entities", outcome, b.entities[i].Type+"/"+b.entities[i].Name)
	}
	for i := 0; i < len(b.others) && err == nil; i++ {
		err = s.merge(w, b.others[i], counts)
	}
	return err
}

// once turns a dry run's second addition of an item into a duplicate: the first was rolled back.
func (s *sink) once(section, key string, outcome vault.Outcome) vault.Outcome {
	if !s.opts.DryRun || outcome != vault.Added {
		return outcome
	}
	sum := sha256.Sum256([]byte(section + ":" + key))
	if s.rehearsed[[16]byte(sum[:])] {
		return vault.Duplicate
	}
	s.rehearsed[[16]byte(sum[:])] = true
	return vault.Added
}
