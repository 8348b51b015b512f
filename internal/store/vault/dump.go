package vault

import (
	"cmp"
	"io"
	"iter"
	"slices"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/whole"
)

// Dump hands put everything that the vault holds and cannot work out again, in
// the order of arrival. A damaged page ends only the kind of record it holds:
// the others are still given, and the transaction then fails as damaged.
func (r *Reader) Dump(put func(whole.Record) error) error {
	var damage error
	for _, section := range []iter.Seq[whole.Record]{
		records(r.messages("ORDER BY m.num"), func(m memory.Message) whole.Record { return whole.Message{Message: m} }),
		r.everyItem(memory.KindDocument, r.wholeDocument),
		r.everyItem(memory.KindFact, func(h Handle) whole.Record { return whole.Fact{Fact: r.Fact(h), Past: r.pastValues(h)} }),
		r.everyItem(memory.KindEntity, func(h Handle) whole.Record { return whole.Entity{Entity: r.Entity(h)} }),
		scanned(r.rows("SELECT entity, kind, item, created FROM links ORDER BY num"), r.wholeLink),
		r.everyItem(memory.KindTask, func(h Handle) whole.Record { return whole.Task{Task: r.Task(h)} }),
		scanned(r.rows("SELECT name, snapshot_of, content, updated FROM mind_files ORDER BY snapshot_of != '', num"), func(row *row) whole.Record {
			return whole.MindFile{Name: row.text(), SnapshotOf: row.text(), Content: row.text(), Updated: row.time(time.UTC)}
		}),
		scanned(r.rows("SELECT num, (SELECT id FROM messages WHERE num = a.message) FROM attachments a WHERE size IS NOT NULL ORDER BY num"), r.wholeAttachment),
		r.everyHealthDay,
		scanned(r.rows("SELECT utc_offset, metric, start, finish, value, source, total FROM health_samples"), func(row *row) whole.Record {
			zone := time.FixedZone("", row.int())
			return whole.HealthSample{Metric: memory.Metric(row.text()), Start: row.time(zone), End: row.time(zone), Value: row.float(), Source: row.text(), Total: row.bool()}
		}),
		scanned(r.rows("SELECT * FROM ("+selectTombstoneKeys+") WHERE EXISTS (SELECT 1 FROM tombstones)"), func(row *row) whole.Record { return whole.TombstoneKey(row.bytes()) }),
		scanned(r.rows("SELECT hash, kind, time FROM tombstones"), func(row *row) whole.Record {
			return whole.Tombstone{Hash: row.bytes(), Kind: memory.Kind(row.text()), Time: row.time(time.UTC)}
		}),
	} {
		for record := range section {
			if r.err != nil { // the record was only partly read
				break
			}
			if err := put(record); err != nil && r.err == nil {
				return err
			}
		}
		if memory.CodeOf(sealedfs.Explain(r.err)) == memory.Damaged {
			damage, r.err = r.err, nil
		}
	}
	r.fail(damage)
	return r.err
}

func records[T any](seq iter.Seq[T], record func(T) whole.Record) iter.Seq[whole.Record] {
	return func(yield func(whole.Record) bool) {
		seq(func(value T) bool { return yield(record(value)) })
	}
}

func (r *Reader) everyItem(kind memory.Kind, record func(Handle) whole.Record) iter.Seq[whole.Record] {
	return scanned(r.rows("SELECT num FROM "+tables[kind].name+" ORDER BY num"), func(row *row) whole.Record { return record(Handle{kind, row.num()}) })
}

func (r *Reader) everyHealthDay(yield func(whole.Record) bool) {
	first, last, _ := r.HealthSpan()
	for _, day := range r.HealthDays(first, last) {
		if !yield(whole.HealthDay{HealthDay: day}) {
			return
		}
	}
}

func (r *Reader) wholeDocument(h Handle) whole.Record {
	d := whole.Document{Document: r.storedDocument(h), Publication: r.Publication(h)}
	for stored := range r.rows("SELECT revision, saved, size, content IS NOT NULL FROM revisions WHERE document = ? ORDER BY revision", h.Num) {
		past := whole.Revision{Revision: memory.Revision{Number: stored.int(), Saved: stored.time(time.UTC), Size: stored.int()}}
		if stored.bool() {
			past.Text = func() (string, error) {
				return must(r, scanned(r.rows("SELECT content FROM revisions WHERE document = ? AND revision = ?", h.Num, past.Number), (*row).text)), r.err
			}
		}
		d.Past = append(d.Past, past)
	}
	return d
}

// pastValues returns a fact's earlier values, oldest first.
func (r *Reader) pastValues(h Handle) []memory.PastValue {
	past := slices.Collect(r.FactHistory(h))
	slices.Reverse(past)
	return past
}

func (r *Reader) wholeLink(row *row) whole.Record {
	e := r.Entity(Handle{memory.KindEntity, row.num()})
	item := Handle{memory.Kind(row.text()), row.num()}
	return whole.Link{Entity: e.ID, EntityType: e.Type, EntityName: e.Name, Item: r.Ref(item), Created: row.time(time.UTC)}
}

func (r *Reader) wholeAttachment(row *row) whole.Record {
	h := Handle{memory.KindAttachment, row.num()}
	a, err := r.Attachment(h)
	r.fail(err)
	return whole.Attachment{Attachment: a, Message: row.text(), Copy: func(out io.Writer) error {
		for part := range r.rows("SELECT data FROM attachment_parts WHERE attachment = ? ORDER BY start", h.Num) {
			if _, err := out.Write(part.bytes()); err != nil {
				return cmp.Or(r.err, err)
			}
		}
		return r.err
	}}
}
