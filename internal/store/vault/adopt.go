package vault

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"

	"mycelium/internal/memory"
	"mycelium/internal/whole"
)

// Adoption says what becomes of a record of another vault. An item is Updated if
// the vault has another version: the later is then current, the other its history.
type Adoption struct {
	Outcome
	// Orphan is set for a link to an item that is neither there nor forgotten.
	Orphan bool
}

// plan is an adoption, with the step that carries it out if there is one.
type plan struct {
	Adoption
	store func(*Writer) error
}

func leave(outcome Outcome) plan { return plan{Adoption: Adoption{Outcome: outcome}} }

func adding(store func(*Writer) error) plan { return plan{Adoption{Outcome: Added}, store} }

// merging plans a merge, unless the item was once forgotten: the record may then
// hold the very words that were.
func (r *Reader) merging(h Handle, store func(*Writer) error) plan {
	if r.tombstones(h.Kind)(r.keyOf(h)) {
		return leave(Forgotten)
	}
	return plan{Adoption{Outcome: Updated}, store}
}

// marking plans for an item that the vault has already, but perhaps not as marked.
func (r *Reader) marking(h Handle, marks memory.Marks) plan {
	if held := r.Marks(h); (held.Pinned || !marks.Pinned) && (held.Sensitive || !marks.Sensitive) {
		return leave(Duplicate)
	}
	return plan{Adoption{Outcome: Updated}, func(w *Writer) error {
		w.keepMarks(h, marks)
		return nil
	}}
}

// keepMarks adds the marks of another version of an item, and clears none.
func (w *Writer) keepMarks(h Handle, marks memory.Marks) {
	held := w.Marks(h)
	w.Mark(h, MarkChange{Pinned: new(held.Pinned || marks.Pinned), Sensitive: new(held.Sensitive || marks.Sensitive)})
}

// addingIf plans store only for an item that is neither there nor forgotten.
func (r *Reader) addingIf(kind memory.Kind, key string, store func(*Writer) error) plan {
	if outcome := r.Admission(kind)(key); outcome != Added {
		return leave(outcome)
	}
	return adding(store)
}

// Foresee says what [Writer.Adopt] would make of a record.
func (r *Reader) Foresee(record whole.Record) Adoption { return r.plan(record).Adoption }

// Adopt stores a record that has passed its Check, with its ids, times and
// history. It never removes text, and never brings back what was forgotten.
// Many messages are stored faster by [Writer.AddMessages].
func (w *Writer) Adopt(record whole.Record) (Adoption, error) {
	p := w.plan(record)
	if p.store == nil {
		return p.Adoption, w.err
	}
	return p.Adoption, cmp.Or(p.store(w), w.err)
}

func (r *Reader) plan(record whole.Record) plan {
	switch record := record.(type) {
	case whole.Message:
		if h, exists := r.lookup(memory.KindMessage, record.ID); exists {
			return r.marking(h, record.Marks)
		}
		return r.addingIf(memory.KindMessage, record.ID, func(w *Writer) error {
			_, err := w.AddMessages([]memory.Message{record.Message})
			return err
		})
	case whole.Document:
		return r.planDocument(&record)
	case whole.MindFile:
		return r.planMindFile(record)
	case whole.Fact:
		return r.planFact(&record)
	case whole.Entity:
		return r.planEntity(&record.Entity)
	case whole.Link:
		return r.planLink(&record)
	case whole.Task:
		return r.planTask(&record.Task)
	case whole.Attachment:
		return r.planAttachment(&record)
	case whole.HealthDay:
		return r.planHealthDay(record.HealthDay)
	case whole.HealthSample:
		_, offset := record.Start.Zone()
		return statement("INSERT OR IGNORE INTO health_samples VALUES (?, ?, ?, ?, ?, ?, ?)",
			record.Start, string(record.Metric), record.End, offset, record.Value, record.Source, record.Total)
	case whole.TombstoneKey:
		return statement("INSERT OR IGNORE INTO tombstone_keys SELECT ?1 FROM vault WHERE tombstone_key != ?1", []byte(record))
	case whole.Tombstone:
		return statement("INSERT OR IGNORE INTO tombstones VALUES (?, ?, ?)", record.Hash, record.Kind, record.Time)
	case whole.Forgotten:
		key := exactKey(record.Item)
		return r.plan(whole.Tombstone{Hash: r.tombstoneHash(record.Item.Kind)(key), Kind: record.Item.Kind, Time: record.Time})
	}
	r.fail(fmt.Errorf("vault: cannot adopt a %T", record))
	return plan{}
}

func statement(sql string, args ...any) plan {
	return adding(func(w *Writer) error {
		w.exec(sql, args...)
		return nil
	})
}

// exactKey returns the value of the key column for a ref that no person typed.
func exactKey(ref memory.Ref) string {
	if keys := keysOf(ref); ref.Kind == memory.KindFact && len(keys) > 0 {
		return keys[0]
	}
	return ref.ID
}

// planTask takes a known task only if it was closed later, which is the one
// change to a task that has a time.
func (r *Reader) planTask(t *memory.Task) plan {
	h, exists := r.lookup(memory.KindTask, t.ID)
	if !exists {
		return r.addingIf(memory.KindTask, t.ID, func(w *Writer) error {
			w.SaveTask(*t)
			return nil
		})
	}
	held := r.Task(h)
	if !t.Closed.After(held.Closed) {
		return leave(Duplicate)
	}
	return r.merging(h, func(w *Writer) error {
		held.Status, held.Closed, held.Outcome, held.Deadline = t.Status, t.Closed, t.Outcome, t.Deadline
		w.SaveTask(held)
		return nil
	})
}

func (r *Reader) planAttachment(a *whole.Attachment) plan {
	message, announced := r.lookup(memory.KindMessage, a.Message)
	if a.Message != "" && !announced && r.tombstones(memory.KindMessage)(a.Message) {
		return leave(Forgotten)
	}
	var announcer any
	if announced && len(r.copiesOf(message)) == 0 {
		announcer = message.Num
	}
	// A damaged export may have given the file without its message, and forgetting one must take both.
	if h, exists := r.lookup(memory.KindAttachment, a.ID); exists && announcer != nil && len(r.copiesOf(h)) == 0 {
		return r.merging(h, statement("UPDATE attachments SET message = ? WHERE num = ?", announcer, h.Num).store)
	}
	return r.addingIf(memory.KindAttachment, a.ID, func(w *Writer) error {
		parts := &partWriter{w: w, attachment: w.insert("INSERT INTO attachments VALUES (NULL, ?, ?, ?, ?, ?, ?)", a.ID, a.Filename, a.Type, a.Created, a.Size, announcer)}
		buffered := bufio.NewWriterSize(parts, partSize)
		if err := cmp.Or(a.Copy(buffered), buffered.Flush()); err != nil || parts.size == a.Size {
			return err
		}
		return memory.Errorf(memory.Damaged, "an attachment changed while it was being imported; run the import again")
	})
}

// partWriter stores what is written to it as an attachment's parts.
type partWriter struct {
	w          *Writer
	attachment uint32
	size       int64
}

func (p *partWriter) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		n := min(len(rest), partSize)
		p.w.exec("INSERT INTO attachment_parts VALUES (?, ?, ?)", p.attachment, p.size, rest[:n])
		p.size, rest = p.size+int64(n), rest[n:]
	}
	return len(data), p.w.err
}

// planHealthDay adds the metrics that the day lacks, and keeps those it has.
func (r *Reader) planHealthDay(day memory.HealthDay) plan {
	missing := memory.HealthDay{Date: day.Date, Values: map[memory.Metric]float64{}}
	held, known := first(slices.Values(r.HealthDays(day.Date, day.Date)))
	for metric, value := range day.Values {
		if _, has := held.Values[metric]; !has {
			missing.Values[metric] = value
		}
	}
	if len(missing.Values) == 0 {
		return leave(Duplicate)
	}
	p := adding(func(w *Writer) error {
		w.SaveHealthDay(missing)
		return nil
	})
	if known {
		p.Outcome = Updated
	}
	return p
}
